#include "cuda/descriptors.h"

void gm_encode_tensor_map(gm_session *session, const gm_tensor_map *map, CUdeviceptr buffer,
                          CUtensorMap *encoded) {
    void *address = (void *)(buffer + map->offset); /* NOLINT(performance-no-int-to-ptr) */
    CUtensorMapL2promotion promotion = map->l2_promotion == 256
                                           ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B
                                           : (CUtensorMapL2promotion)(map->l2_promotion / 64);
    CU(session, cuTensorMapEncodeTiled, encoded, (CUtensorMapDataType)map->type, map->rank, address,
       map->extents, map->strides + 1, map->box, map->element_strides,
       (CUtensorMapInterleave)(map->interleave / 16), (CUtensorMapSwizzle)map->swizzle, promotion,
       (CUtensorMapFloatOOBfill)map->fills_nan);
}

static CUarray_format format_of(gm_type channel) {
    switch (channel) {
    case GM_U8: return CU_AD_FORMAT_UNSIGNED_INT8;
    case GM_S8: return CU_AD_FORMAT_SIGNED_INT8;
    case GM_U16: return CU_AD_FORMAT_UNSIGNED_INT16;
    case GM_S16: return CU_AD_FORMAT_SIGNED_INT16;
    case GM_U32: return CU_AD_FORMAT_UNSIGNED_INT32;
    case GM_S32: return CU_AD_FORMAT_SIGNED_INT32;
    case GM_F16: return CU_AD_FORMAT_HALF;
    default: return CU_AD_FORMAT_FLOAT;
    }
}

/* The driver counts layers and faces as depth, and takes 0 for an axis that an array lacks. */
static CUDA_MEMCPY3D create_array(gm_session *session, const gm_job_texture *wanted,
                                  CUdeviceptr texels) {
    const gm_texture *texture = &wanted->texture;
    bool is_stack = texture->is_layered || texture->is_cubemap;
    uint32_t axes = texture->rank - is_stack;
    CUDA_ARRAY3D_DESCRIPTOR shape = {
        .Width = texture->extents[0],
        .Height = axes > 1 ? texture->extents[1] : 0,
        .Depth = is_stack || axes > 2 ? texture->extents[texture->rank - 1] : 0,
        .Format = format_of(texture->type),
        .NumChannels = texture->channels,
        .Flags = (texture->is_layered ? CUDA_ARRAY3D_LAYERED : 0) |
                 (texture->is_cubemap ? CUDA_ARRAY3D_CUBEMAP : 0) |
                 (wanted->is_surface ? CUDA_ARRAY3D_SURFACE_LDST : 0)};
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = texels,
                          .srcPitch = shape.Width * gm_texel_bytes(texture),
                          .srcHeight = shape.Height ? shape.Height : 1,
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                          .WidthInBytes = shape.Width * gm_texel_bytes(texture),
                          .Height = shape.Height ? shape.Height : 1,
                          .Depth = shape.Depth ? shape.Depth : 1};
    CU(session, cuArray3DCreate, &copy.dstArray, &shape);
    CU(session, cuMemcpy3DAsync, &copy, session->stream);
    return copy;
}

static CUDA_RESOURCE_DESC resource_of(const gm_texture *texture, CUdeviceptr texels,
                                      CUarray array) {
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY, .res.reserved = {{0}}};
    if (texture->memory == GM_TEXTURE_ARRAY) {
        resource.res.array.hArray = array;
    } else if (texture->memory == GM_TEXTURE_LINEAR) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear.devPtr = texels;
        resource.res.linear.format = format_of(texture->type);
        resource.res.linear.numChannels = texture->channels;
        resource.res.linear.sizeInBytes = (size_t)texture->extents[0] * gm_texel_bytes(texture);
    } else {
        resource.resType = CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D.devPtr = texels;
        resource.res.pitch2D.format = format_of(texture->type);
        resource.res.pitch2D.numChannels = texture->channels;
        resource.res.pitch2D.width = texture->extents[0];
        resource.res.pitch2D.height = texture->extents[1];
        resource.res.pitch2D.pitchInBytes = texture->pitch;
    }
    return resource;
}

static CUDA_TEXTURE_DESC sampler_of(const gm_texture *texture) {
    return (CUDA_TEXTURE_DESC){
        .addressMode = {(CUaddress_mode)texture->address[0], (CUaddress_mode)texture->address[1],
                        (CUaddress_mode)texture->address[2]},
        .filterMode = texture->is_filtered ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT,
        .flags = (texture->reads_floats ? 0 : CU_TRSF_READ_AS_INTEGER) |
                 (texture->is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
}

gm_loaded_texture gm_create_texture(gm_session *session, const gm_job_texture *wanted,
                                    CUdeviceptr buffer) {
    const gm_texture *texture = &wanted->texture;
    CUdeviceptr texels = buffer + texture->offset;
    gm_loaded_texture made = {.is_surface = wanted->is_surface};
    if (texture->memory == GM_TEXTURE_ARRAY)
        made.texels = create_array(session, wanted, texels);
    CUDA_RESOURCE_DESC resource = resource_of(texture, texels, made.texels.dstArray);
    CUDA_TEXTURE_DESC sampler = sampler_of(texture);
    if (made.is_surface)
        CU(session, cuSurfObjectCreate, &made.handle, &resource);
    else
        CU(session, cuTexObjectCreate, &made.handle, &resource, &sampler, NULL);
    return made;
}

void gm_restore_texture(gm_session *session, const gm_loaded_texture *texture) {
    if (texture->is_surface)
        CU(session, cuMemcpy3DAsync, &texture->texels, session->stream);
}

void gm_destroy_texture(gm_session *session, const gm_loaded_texture *texture) {
    if (texture->handle && texture->is_surface)
        session->driver.cuSurfObjectDestroy(texture->handle);
    else if (texture->handle)
        session->driver.cuTexObjectDestroy(texture->handle);
    if (texture->texels.dstArray)
        session->driver.cuArrayDestroy(texture->texels.dstArray);
}
