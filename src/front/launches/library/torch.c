/* PyTorch's tensors. Each has a buffer of unstated size. Its sizes are open scalars, unless it was
 * made with sizes or like another tensor. */
#include "src/front/launches/reader.h"

static const char queries[] = "options dtype scalar_type type device get_device element_size "
                              "itemsize nbytes defined stride strides item";

static h_value tensor_value(h_reader *in, h_tensor tensor) {
    return (h_value){.type = &gm_h_tensor_type,
                     .tensor = gm_copy(in->task, &tensor, 1, sizeof tensor)};
}

h_value gm_h_new_tensor(h_reader *in) {
    h_object *data = gm_h_new_object(in, NULL);
    data->memory = GM_HOST_DEVICE;
    data->bytes_doubt = gm_h_final_doubt(in, "the size of a tensor");
    return tensor_value(in, (h_tensor){data, data});
}

static h_tensor *shape_of(h_value tensor) {
    return tensor.tensor->shaped_like ? tensor.tensor->shaped_like : tensor.tensor;
}

static h_value open_size(h_reader *in, const h_tensor *shape, const char *suffix,
                         const char *call) {
    const h_type *type = gm_h_number_type(GM_S64);
    if (!shape->name)
        return gm_h_unknown(type, gm_h_doubt(in, "the size of a tensor"));
    return gm_h_open_part(in, shape->made, gm_format(in->task, "%s_%s", shape->name, suffix), type,
                          gm_format(in->task, "%s.%s", shape->name, call));
}

h_value gm_h_tensor_size(h_reader *in, h_value tensor, h_value dimension) {
    const h_tensor *shape = shape_of(tensor);
    dimension = gm_h_convert(in, dimension, gm_h_number_type(GM_S64));
    if (dimension.doubt)
        return gm_h_unknown(dimension.type, dimension.doubt);
    uint64_t from_start = dimension.bits + ((int64_t)dimension.bits < 0 ? shape->sizes.count : 0);
    if (shape->has_rank && from_start < shape->sizes.count)
        return shape->sizes.items[from_start];
    long long index = (long long)dimension.bits;
    const char *suffix = index == -1 ? "size_last"
                         : index < 0
                             ? gm_format(in->task, "size_last%llu", -(unsigned long long)index)
                             : gm_format(in->task, "size%lld", index);
    h_value size = open_size(in, shape, suffix, gm_format(in->task, "size(%lld)", index));
    size.settings |= dimension.settings;
    return size;
}

static h_value element_count(h_reader *in, const h_tensor *shape) {
    if (!shape->has_rank)
        return open_size(in, shape, "numel", "numel()");
    h_value count = gm_h_integer(GM_S64, 1);
    GM_EACH (const h_value, size, shape->sizes)
        count = gm_h_binary(in, "*", count, *size);
    return count;
}

/* `sizes` is a list, a number, or another tensor or its sizes. */
static h_value shaped(h_reader *in, h_value tensor, h_value sizes) {
    h_tensor *shape = tensor.tensor;
    sizes = gm_h_load(in, sizes);
    if (sizes.type->kind == H_IS_TENSOR && sizes.tensor)
        shape->shaped_like = shape_of(sizes);
    bool is_list = sizes.type->kind == H_IS_LIST && sizes.list;
    shape->has_rank = is_list || sizes.type->kind == H_IS_NUMBER;
    h_values items = is_list ? sizes.list->values : (h_values){&sizes, shape->has_rank};
    GM_EACH (const h_value, item, items) {
        h_value size = gm_h_convert(in, *item, gm_h_number_type(GM_S64));
        shape->has_rank &= size.doubt || (int64_t)size.bits >= 0;
        GM_PUSH(in->task, shape->sizes, size);
    }
    return tensor;
}

static h_value zeroed(h_reader *in, h_value tensor) {
    gm_h_write_run(in, tensor.tensor->data,
                   (h_run){0, H_ALL_BYTES, .value = gm_h_integer(GM_U8, 0)});
    return tensor;
}

static h_value data_of(h_reader *in, h_value tensor, const h_node *name) {
    h_values given = gm_h_template_arguments(in, name);
    const h_type *element = given.count ? given.items[0].type : &gm_h_void_type;
    return gm_h_address(in, gm_h_location(tensor.tensor->data, element));
}

static h_value other_tensor(h_reader *in, h_value tensor, const char *name, h_values arguments) {
    h_value made = gm_h_new_tensor(in);
    if (gm_h_among(name, "view reshape flatten squeeze unsqueeze"))
        made.tensor->data = tensor.tensor->data;
    if (gm_h_among(name, "to cuda toType")) /* it may be the tensor itself */
        gm_h_forget(in, tensor, true, gm_h_doubt(in, "a tensor's %.80s()", name));
    if (gm_h_among(name, "view reshape new_empty new_zeros") && arguments.count)
        made = shaped(in, made, arguments.items[0]);
    else if (gm_h_among(name, "clone to cuda toType"))
        made.tensor->shaped_like = shape_of(tensor);
    return gm_h_same(name, "new_zeros") ? zeroed(in, made) : made;
}

h_value gm_h_call_tensor(h_reader *in, h_value tensor, const h_node *name, h_values arguments) {
    const char *text = name->text;
    const h_tensor *shape = shape_of(tensor);
    if (gm_h_among(text, "data_ptr data const_data_ptr mutable_data_ptr"))
        return data_of(in, tensor, name);
    if (gm_h_same(text, "size") && arguments.count == 1)
        return gm_h_tensor_size(in, tensor, arguments.items[0]);
    if (gm_h_among(text, "dim ndimension size"))
        return shape->has_rank ? gm_h_integer(GM_S64, shape->sizes.count)
                               : open_size(in, shape, "dim", "dim()");
    if (gm_h_same(text, "numel"))
        return element_count(in, shape);
    if (gm_h_among(text, "sizes contiguous detach")) {
        tensor.bits = text[0] == 's';
        return tensor;
    }
    if (gm_h_same(text, "zero_"))
        return zeroed(in, tensor);
    if (gm_h_among(text, "view reshape flatten squeeze unsqueeze new_empty new_zeros clone to cuda "
                         "toType"))
        return other_tensor(in, tensor, text, arguments);
    const h_doubt *doubt = gm_h_doubt(in, "a tensor's %.80s()", text);
    h_value dimension = arguments.count ? gm_h_load(in, arguments.items[0]) : gm_h_void();
    if (gm_h_same(text, "stride") && !dimension.doubt && dimension.bits < 100)
        return open_size(in, tensor.tensor, gm_format(in->task, "stride%d", (int)dimension.bits),
                         gm_format(in->task, "stride(%d)", (int)dimension.bits));
    if (text[strlen(text) - 1] == '_') { /* it works in place, and may change the sizes */
        gm_h_forget(in, tensor, false, doubt);
        if (!gm_h_among(text, "fill_ copy_ add_ sub_ mul_ div_ normal_ uniform_"))
            *tensor.tensor = (h_tensor){tensor.tensor->data, gm_h_new_object(in, NULL)};
        return tensor;
    }
    if (!gm_starts_with(text, "is_") && !gm_h_among(text, queries))
        gm_h_forget(in, tensor, true, doubt); /* it may give a view */
    return gm_h_unknown(&gm_h_opaque_type, doubt);
}

/* The lambda is called once, with a `scalar_t` that depends on a tensor. */
static h_value dispatch(h_reader *in, h_value lambda) {
    const h_scope *scope = in->scope;
    h_callable callable = *lambda.callable;
    in->scope = callable.closure;
    gm_h_bind(in, "scalar_t",
              gm_h_type_value(gm_h_opaque(in, "scalar_t", gm_h_doubt(in, "a tensor's type"))));
    callable.closure = in->scope;
    in->scope = scope;
    lambda.callable = gm_copy(in->task, &callable, 1, sizeof callable);
    return gm_h_call(in, lambda, (h_values){0});
}

bool gm_h_call_torch(h_reader *in, const char *qualifier, const char *name, h_values arguments,
                     h_value *result) {
    if (!arguments.count)
        return false;
    h_value last = arguments.items[arguments.count - 1];
    if (gm_starts_with(name, "AT_DISPATCH_") && last.category == H_VALUE &&
        last.type->kind == H_IS_FUNCTION && last.callable && last.callable->closure) {
        *result = dispatch(in, last);
        return true;
    }
    if (!gm_h_same(qualifier, "torch::") ||
        !gm_h_among(name, "empty zeros ones full rand randn empty_like zeros_like ones_like "
                          "full_like rand_like randn_like"))
        return false;
    *result = shaped(in, gm_h_new_tensor(in), arguments.items[0]);
    if (gm_starts_with(name, "zeros"))
        zeroed(in, *result);
    return true;
}
