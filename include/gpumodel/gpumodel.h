/* All of gpumodel's API. Each of these headers also stands alone, and <gpumodel/common.h> has the
 * rules of ownership and threads that they share. */
#ifndef GPUMODEL_GPUMODEL_H
#define GPUMODEL_GPUMODEL_H

#include <gpumodel/analysis.h>
#include <gpumodel/calculators.h>
#include <gpumodel/capture.h>
#include <gpumodel/common.h>
#include <gpumodel/device.h>
#include <gpumodel/hardware.h>
#include <gpumodel/inspect.h>
#include <gpumodel/kernel.h>
#include <gpumodel/pipeline.h>
#include <gpumodel/quantity.h>
#include <gpumodel/report.h>
#include <gpumodel/result.h>

#endif
