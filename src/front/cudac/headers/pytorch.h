/* What both readers say of a kernel whose own code needs PyTorch. */
#ifndef GM_SRC_FRONT_CUDAC_HEADERS_PYTORCH_H
#define GM_SRC_FRONT_CUDAC_HEADERS_PYTORCH_H

/* NULL unless `text` names something in its namespaces, or one of its headers. */
const char *gm_pytorch_hint(const char *text);

#endif
