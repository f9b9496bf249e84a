// The last error of each thread, and the names of errors.
#include "api/hip.h"

// As in HIP 7, a call that succeeds leaves it alone.
static _Thread_local hipError_t last_error;

// clang-format off
#define RENAMED(name, in_cuda, text) {hipError##name, "hipError" #name, "cudaError" #in_cuda, text}
#define ERROR(name, text) RENAMED(name, name, text)
static const struct { hipError_t code; const char *name, *cuda_name, *text; } errors[] = {
    {hipSuccess, "hipSuccess", "cudaSuccess", "no error"},
    ERROR(InvalidValue, "invalid argument"),
    RENAMED(OutOfMemory, MemoryAllocation, "out of memory"),
    RENAMED(NotInitialized, InitializationError, "initialization error"),
    ERROR(InvalidConfiguration, "invalid configuration argument"),
    ERROR(InvalidPitchValue, "invalid pitch argument"),
    ERROR(InvalidSymbol, "invalid device symbol"),
    ERROR(InvalidDevicePointer, "invalid device pointer"),
    ERROR(InvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(MissingConfiguration, "__global__ function call is not configured"),
    ERROR(InvalidDeviceFunction, "invalid device function"),
    ERROR(NoDevice, "no ROCm-capable device is detected"),
    ERROR(InvalidDevice, "invalid device ordinal"),
    RENAMED(InvalidImage, InvalidKernelImage, "device kernel image is invalid"),
    RENAMED(InvalidContext, DeviceUninitialized, "invalid device context"),
    RENAMED(NoBinaryForGpu, NoKernelImageForDevice, "no kernel image is available for execution on the device"),
    ERROR(UnsupportedLimit, "limit is not supported on this architecture"),
    ERROR(FileNotFound, "file not found"),
    RENAMED(InvalidHandle, InvalidResourceHandle, "invalid resource handle"),
    ERROR(IllegalState, "the operation cannot be performed in the present state"),
    RENAMED(NotFound, SymbolNotFound, "named symbol not found"),
    ERROR(NotReady, "device not ready"),
    ERROR(IllegalAddress, "an illegal memory access was encountered"),
    ERROR(LaunchOutOfResources, "too many resources requested for launch"),
    ERROR(PeerAccessAlreadyEnabled, "peer access is already enabled"),
    ERROR(PeerAccessNotEnabled, "peer access has not been enabled"),
    ERROR(ContextIsDestroyed, "context is destroyed"),
    ERROR(Assert, "device-side assert triggered"),
    ERROR(HostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    ERROR(HostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    ERROR(LaunchFailure, "unspecified launch failure"),
    ERROR(CooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(NotSupported, "operation not supported"),
    ERROR(StreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    ERROR(StreamCaptureInvalidated, "an earlier error broke the capture"),
    ERROR(StreamCaptureMerge, "the operation would merge two captures"),
    ERROR(StreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    ERROR(StreamCaptureUnjoined, "the capture has work that its first stream does not wait for"),
    ERROR(StreamCaptureIsolation, "the event's stream is being captured"),
    ERROR(StreamCaptureImplicit, "the null stream cannot be used during this capture"),
    ERROR(CapturedEvent, "the event's stream is being captured"),
    ERROR(StreamCaptureWrongThread, "the capture was begun by another thread"),
    ERROR(GraphExecUpdateFailure, "the graph differs too much from the instantiated one"),
    ERROR(Unknown, "unknown error"),
};
// clang-format on

static size_t row_of(hipError_t code) {
  size_t row = 0;
  while (row + 1 < COUNT_OF(errors) && errors[row].code != code)
    ++row;
  return row;
}

void keep_error(hipError_t error) {
  last_error = error;
}

HIP_API hipPeekAtLastError(void) {
  return last_error;
}

HIP_API hipGetLastError(void) {
  hipError_t error = last_error;
  last_error = hipSuccess;
  return error;
}

HIP_API hipExtGetLastError(void) {
  return hipGetLastError();
}

HIP_API hipDrvGetErrorName(hipError_t code, const char **name) {
  REQUIRE(errors[row_of(code)].code == code, hipErrorInvalidValue);
  return ANSWER(name, errors[row_of(code)].name);
}

HIP_API hipDrvGetErrorString(hipError_t code, const char **text) {
  REQUIRE(errors[row_of(code)].code == code, hipErrorInvalidValue);
  return ANSWER(text, errors[row_of(code)].text);
}

EXPORT const char *hipGetErrorName(hipError_t code) {
  return errors[row_of(code)].name;
}

EXPORT const char *hipGetErrorString(hipError_t code) {
  return errors[row_of(code)].text;
}

EXPORT const char *cudaGetErrorName(hipError_t code) {
  return errors[row_of(code)].cuda_name;
}

EXPORT const char *cudaGetErrorString(hipError_t code) {
  return code == hipErrorNoDevice ? "no CUDA-capable device is detected" : hipGetErrorString(code);
}
