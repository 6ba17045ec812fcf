/* A CUPTI whose every counter takes two passes and reads 1000. It lacks the dram__ counters, as on
 * an integrated GPU. With MOCK_CUPTI set, it refuses as it does a user who is not an administrator.
 */
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdlib.h>
#include <string.h>

static int passes, enabled;

#define CALL(name, type, ...)                                                                      \
    CUptiResult name(CUpti_##type##_Params *given) {                                               \
        if (given->structSize != CUpti_##type##_Params_STRUCT_SIZE)                                \
            abort();                                                                               \
        return __VA_ARGS__;                                                                        \
    }
#define GIVE(place, value) ((place) = (value), CUPTI_SUCCESS)

CUptiResult cuptiGetResultString(CUptiResult result, const char **name) {
    return GIVE(*name, "CUPTI_ERROR_MOCK");
}

static CUptiResult evaluate(CUpti_Profiler_Host_EvaluateToGpuValues_Params *given) {
    for (size_t i = 0; i < given->numMetrics; i++)
        given->pMetricValues[i] = 1000;
    return passes == 2 ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_READY;
}

CALL(cuptiProfilerInitialize, Profiler_Initialize, CUPTI_SUCCESS)
CALL(cuptiDeviceGetChipName, Device_GetChipName, GIVE(given->pChipName, "TU104"))
CALL(cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability,
     getenv("MOCK_CUPTI") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                          : GIVE(given->counterAvailabilityImageSize, 16))
CALL(cuptiProfilerHostInitialize, Profiler_Host_Initialize, GIVE(given->pHostObject, malloc(1)))
CALL(cuptiProfilerHostDeinitialize, Profiler_Host_Deinitialize,
     (free(given->pHostObject), CUPTI_SUCCESS))
CALL(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics,
     strstr(given->ppMetricNames[0], "dram__") ? CUPTI_ERROR_INVALID_METRIC_NAME : CUPTI_SUCCESS)
CALL(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize,
     GIVE(given->configImageSize, 16))
CALL(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage,
     GIVE(given->pConfigImage[15], 1))
CALL(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues, evaluate(given))
CALL(cuptiRangeProfilerEnable, RangeProfiler_Enable,
     enabled ? CUPTI_ERROR_INVALID_OPERATION : GIVE(enabled, 1))
CALL(cuptiRangeProfilerDisable, RangeProfiler_Disable, GIVE(enabled, 0))
CALL(cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize,
     GIVE(given->counterDataSize, 16))
CALL(cuptiRangeProfilerCounterDataImageInitialize, RangeProfiler_CounterDataImage_Initialize,
     GIVE(given->pCounterData[15], 1))
CALL(cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig, GIVE(passes, 0))
CALL(cuptiRangeProfilerStart, RangeProfiler_Start, GIVE(passes, passes + 1))
CALL(cuptiRangeProfilerStop, RangeProfiler_Stop, GIVE(given->isAllPassSubmitted, passes == 2))
CALL(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData, CUPTI_SUCCESS)
