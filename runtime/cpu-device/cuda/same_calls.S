// The CUDA calls that are another call under a new name. Each is a jump, so no signature is repeated.
        .macro call_as name, target
        .globl \name
        .type \name, @function
\name:
        .cfi_startproc
        jmp \target
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro same_with_suffix name, suffix, hip_suffix
        call_as cuda\name\suffix, hip\name\hip_suffix
        .endm

        .macro same names:vararg
        .irp name, \names
        call_as cuda\name, hip\name
        .endr
        .endm

        .macro same_ptsz names:vararg
        .irp name, \names
        same_with_suffix \name, _ptsz, _spt
        .endr
        .endm

        .macro same_ptds names:vararg
        .irp name, \names
        same_with_suffix \name, _ptds, _spt
        .endr
        .endm

        .macro same_for_compiler names:vararg
        .irp name, \names
        call_as __cuda\name, __hip\name
        .endr
        .endm

        .text
        same ChooseDevice, CreateChannelDesc, DeviceCanAccessPeer, DeviceDisablePeerAccess
        same DeviceEnablePeerAccess, DeviceGetCacheConfig, DeviceGetDefaultMemPool, DeviceGetLimit
        same DeviceGetMemPool, DeviceGetPCIBusId, DeviceGetSharedMemConfig
        same DeviceGetStreamPriorityRange, DeviceReset, DeviceSetCacheConfig, DeviceSetLimit
        same DeviceSetSharedMemConfig, DeviceSynchronize, EventCreate, EventCreateWithFlags
        same EventDestroy, EventElapsedTime, EventQuery, EventRecord, EventRecordWithFlags
        same EventSynchronize, Free, FreeAsync, FreeHost, FuncSetCacheConfig
        same FuncSetSharedMemConfig, GetDevice, GetDeviceCount, GetDeviceFlags, GetLastError
        same GetSymbolAddress, GetSymbolSize, GraphAddChildGraphNode, GraphAddEmptyNode
        same GraphAddEventRecordNode, GraphAddEventWaitNode, GraphAddHostNode, GraphAddMemAllocNode
        same GraphAddMemFreeNode, GraphAddMemcpyNode, GraphAddMemcpyNode1D
        same GraphAddMemcpyNodeFromSymbol, GraphAddMemcpyNodeToSymbol, GraphChildGraphNodeGetGraph
        same GraphClone, GraphCreate, GraphDestroy, GraphDestroyNode, GraphEventRecordNodeGetEvent
        same GraphEventRecordNodeSetEvent, GraphEventWaitNodeGetEvent, GraphEventWaitNodeSetEvent
        same GraphExecChildGraphNodeSetParams, GraphExecDestroy, GraphExecEventRecordNodeSetEvent
        same GraphExecEventWaitNodeSetEvent, GraphExecGetFlags, GraphExecHostNodeSetParams
        same GraphExecMemcpyNodeSetParams, GraphExecMemcpyNodeSetParams1D
        same GraphExecMemcpyNodeSetParamsFromSymbol, GraphExecMemcpyNodeSetParamsToSymbol
        same GraphGetNodes, GraphGetRootNodes, GraphHostNodeGetParams, GraphHostNodeSetParams
        same GraphInstantiateWithFlags, GraphLaunch, GraphMemAllocNodeGetParams
        same GraphMemFreeNodeGetParams, GraphMemcpyNodeGetParams, GraphMemcpyNodeSetParams
        same GraphMemcpyNodeSetParams1D, GraphMemcpyNodeSetParamsFromSymbol
        same GraphMemcpyNodeSetParamsToSymbol, GraphNodeFindInClone, GraphNodeGetEnabled
        same GraphNodeGetType, GraphNodeSetEnabled, GraphUpload, HostAlloc, HostGetDevicePointer
        same HostGetFlags, HostRegister, HostUnregister, LaunchHostFunc
        same LaunchKernel, Malloc, Malloc3D, MallocAsync, MallocFromPoolAsync, MallocHost
        same MallocManaged, MallocPitch, MemAdvise_v2, MemGetInfo, MemPoolCreate, MemPoolDestroy
        same MemPoolGetAttribute, MemPoolSetAttribute, MemPoolTrimTo, MemPrefetchAsync_v2
        same MemRangeGetAttribute, Memcpy, Memcpy2D, Memcpy2DAsync, Memcpy3D, Memcpy3DAsync
        same MemcpyAsync, MemcpyFromSymbol, MemcpyFromSymbolAsync, MemcpyPeer, MemcpyPeerAsync
        same MemcpyToSymbol, MemcpyToSymbolAsync, Memset, Memset2D, Memset2DAsync, Memset3D
        same Memset3DAsync, MemsetAsync, OccupancyMaxActiveBlocksPerMultiprocessor
        same OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, PeekAtLastError, SetDevice
        same SetDeviceFlags, StreamAddCallback, StreamAttachMemAsync, StreamBeginCapture
        same StreamCreate, StreamCreateWithFlags, StreamCreateWithPriority, StreamDestroy
        same StreamEndCapture, StreamGetCaptureInfo_v2, StreamGetDevice, StreamGetFlags
        same StreamGetPriority, StreamIsCapturing, StreamQuery, StreamSynchronize, StreamWaitEvent
        same ThreadExchangeStreamCaptureMode

        same_ptsz EventRecord, GraphLaunch, LaunchHostFunc, LaunchKernel
        same_ptsz Memcpy2DAsync, Memcpy3DAsync, MemcpyAsync, MemcpyFromSymbolAsync
        same_ptsz MemcpyToSymbolAsync, Memset2DAsync, Memset3DAsync, MemsetAsync, StreamAddCallback
        same_ptsz StreamBeginCapture, StreamEndCapture, StreamGetCaptureInfo_v2, StreamGetFlags
        same_ptsz StreamGetPriority, StreamIsCapturing, StreamQuery, StreamSynchronize
        same_ptsz StreamWaitEvent
        same_ptds Memcpy2D, Memcpy3D, MemcpyFromSymbol, MemcpyToSymbol, Memcpy, Memset2D, Memset3D
        same_ptds Memset

        same_for_compiler PushCallConfiguration, PopCallConfiguration, RegisterFatBinary
        same_for_compiler UnregisterFatBinary, RegisterFunction, RegisterVar, RegisterTexture
        same_for_compiler RegisterSurface

        call_as cudaGraphInstantiate, hipGraphInstantiateWithFlags
        call_as cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3
        call_as cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo_v3_ptsz
        call_as cudaThreadSynchronize, hipDeviceSynchronize
        call_as cudaThreadExit, hipDeviceReset
        call_as cudaEventRecordWithFlags_ptsz, hipEventRecord_spt
        call_as cudaEventElapsedTime_v2, hipEventElapsedTime

// These put nothing in their stream, so it does not matter which null stream is meant.
        call_as cudaGraphUpload_ptsz, hipGraphUpload
        call_as cudaGraphInstantiateWithParams_ptsz, cudaGraphInstantiateWithParams
        call_as cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync
        call_as cudaMemPrefetchAsync_v2_ptsz, hipMemPrefetchAsync_v2
        call_as cudaStreamAttachMemAsync_ptsz, hipStreamAttachMemAsync
        call_as cudaStreamGetDevice_ptsz, hipStreamGetDevice

        .section .note.GNU-stack, "", @progbits
