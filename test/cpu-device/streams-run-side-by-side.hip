// Streams overlap, and keep HIP's order where it asks for one. A rule that is broken gives a wrong
// number or a hang.
// RUN: %hip_cpu -O1 %s -o %t
// RUN: env GPU_MEMPROF_CPU_DEVICES=2 GPU_MEMPROF_CPU_UNITS=1 %t
// RUN: for seed in 0 1 2; do \
// RUN:   env GPU_MEMPROF_CPU_DEVICES=2 GPU_MEMPROF_CPU_UNITS=3 GPU_MEMPROF_CPU_SHUFFLE=$seed %t; \
// RUN: done
//
// Work that is pending at the exit ends first, unless it is stuck.
// RUN: %t exit | FileCheck %s
// CHECK: the last kernel ran
//
// A shuffle shows a missing synchronisation: both orders of two streams occur.
// RUN: env GPU_MEMPROF_CPU_SHUFFLE=7 %t race
// RUN: env GPU_MEMPROF_CPU_SHUFFLE=yes %t exit 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: GPU_MEMPROF_CPU_SHUFFLE=yes is not a number; not shuffling
#include "Inputs/gate.h"

#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" void __cpu_device_time_next(void *node, volatile uint64_t *times);

__global__ void pass_on(volatile int *from, volatile int *to) {
  while (!*from) {
  }
  *to = 1;
}

// Each of 8 kernels, on two devices in turn, waits for the one that is launched after it.
static void kernels_wait_for_later_ones() {
  int *flags = pinned(9);
  for (int i = 0; i < 8; ++i) {
    OK(hipSetDevice(i % 2));
    hipStream_t stream = new_stream(hipStreamDefault);
    pass_on<<<3, 1, 0, stream>>>(&flags[i + 1], &flags[i]);
    OK(hipStreamDestroy(stream));
  }
  flags[8] = 1;
  finish();
  OK(hipSetDevice(0));
  finish();
  EXPECT(flags[0] == 1);
}

static void null_stream_takes_turns_with_blocking_streams() {
  int *order = pinned();
  hipStream_t blocking = new_stream(hipStreamDefault), apart = new_stream();
  const hipStream_t legacy = (hipStream_t)1;
  gate held(blocking);
  EXPECT(hipStreamQuery(nullptr) == hipErrorNotReady && hipGetLastError() == hipSuccess);
  append<<<1, 1, 0, blocking>>>(order, 2);
  append<<<1, 1>>>(order, 3);
  append<<<1, 1, 0, hipStreamPerThread>>>(order, 4);
  append<<<1, 1, 0, legacy>>>(order, 5);
  append<<<1, 1, 0, blocking>>>(order, 6);
  append<<<1, 1, 0, apart>>>(order, 1);
  OK(hipStreamSynchronize(apart));
  OK(hipSetDevice(1));
  finish();
  OK(hipSetDevice(0));
  held.open();
  OK(hipStreamSynchronize(nullptr));
  EXPECT(*order == 123456);
  OK(hipStreamQuery(blocking));
}

static void each_thread_has_its_own_stream() {
  gate held(hipStreamPerThread);
  std::thread([&] { store<<<1, 1, 0, hipStreamPerThread>>>(held.flag, 1); }).join();
  OK(hipStreamSynchronize(hipStreamPerThread));
}

static void a_wait_is_for_the_record_before_it() {
  int *order = pinned();
  hipStream_t first = new_stream(), second = new_stream();
  hipEvent_t start = new_event(), event = new_event();
  float milliseconds;
  OK(hipEventRecord(start, first));
  gate held(first);
  append<<<1, 1, 0, first>>>(order, 1);
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(second, event, 0));
  append<<<1, 1, 0, second>>>(order, 2);
  gate held_again(first);
  OK(hipEventRecord(event, first));
  held.open();
  OK(hipStreamSynchronize(second));
  EXPECT(*order == 12 && hipEventQuery(event) == hipErrorNotReady);
  EXPECT(hipEventElapsedTime(&milliseconds, start, event) == hipErrorNotReady);
  OK(hipStreamDestroy(first));
  held_again.open();
  OK(hipEventSynchronize(event));
  OK(hipEventElapsedTime(&milliseconds, start, event));
  EXPECT(milliseconds > 0);
  OK(hipSetDevice(1));
  FAILS(hipEventRecord(event, nullptr), hipErrorInvalidHandle);
  OK(hipSetDevice(0));
}

// Pinned memory is read when the stream gets there, and pageable memory by the call.
static void copies() {
  int *on_device, *source = pinned(), *result = pinned(2), pageable = 7, back[2];
  hipStream_t stream = new_stream();
  gate held(stream);
  OK(hipMalloc(&on_device, 8));
  OK(hipMemcpyAsync(on_device, source, 4, hipMemcpyHostToDevice, stream));
  OK(hipMemcpyAsync(on_device + 1, &pageable, 4, hipMemcpyHostToDevice, stream));
  OK(hipMemcpyAsync(result, on_device, 8, hipMemcpyDeviceToHost, stream));
  OK(hipMemsetAsync(on_device, 1, 4, stream));
  *source = 5;
  pageable = 8;
  held.open();
  OK(hipMemcpyAsync(back, on_device, 8, hipMemcpyDeviceToHost, stream));
  EXPECT(back[0] == 0x01010101 && back[1] == 7 && result[0] == 5 && result[1] == 7);

  // On the null stream, a set of a whole block and a copy within the device do not wait.
  gate held_null(nullptr);
  OK(hipMemset(on_device, 2, 4));
  OK(hipMemcpy(on_device + 1, on_device, 4, hipMemcpyDeviceToDevice));
  held_null.open();
  OK(hipMemcpy(result, on_device + 1, 4, hipMemcpyDeviceToHost));
  EXPECT(*result == 0x02020202);

  append<<<1, 1, 0, stream>>>(source, 1);
  OK(hipFree(on_device));
  EXPECT(*source == 51);
}

static void freed_memory_is_reused_in_stream_order() {
  hipStream_t stream = new_stream(), other = new_stream();
  void *first, *elsewhere, *again;
  gate held(stream);
  OK(hipMallocAsync(&first, 1000, stream));
  OK(hipFreeAsync(first, stream));
  FAILS(hipFreeAsync(first, stream), hipErrorInvalidValue);
  OK(hipMallocAsync(&elsewhere, 1000, other));
  OK(hipMallocAsync(&again, 1000, stream));
  EXPECT(elsewhere != first && again == first);
  held.open();
  OK(hipFree(again));
}

static void host_function_holds_up_only_its_stream() {
  int *flags = pinned(2);
  hipStream_t stream = new_stream();
  auto wait_and_set = [](void *data) {
    volatile int *flags = (int *)data;
    while (!flags[0])
      std::this_thread::yield();
    flags[1] = 4;
  };
  OK(hipLaunchHostFunc(stream, wait_and_set, flags));
  append<<<1, 1, 0, stream>>>(&flags[1], 2);
  store<<<1, 1>>>(&flags[0], 1);
  finish();
  EXPECT(flags[1] == 42);
}

__global__ void count_up(int *counter, int expected) {
  *counter += *counter == expected;
}

// 4 threads queue 2,500 launches each behind a kernel that waits for them to finish doing so.
static void long_queues_keep_their_order() {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([] {
      int *counter = pinned();
      hipStream_t stream = new_stream();
      gate held(stream);
      for (int step = 0; step < 2500; ++step)
        count_up<<<1, 1, 0, stream>>>(counter, step);
      held.open();
      OK(hipStreamSynchronize(stream));
      EXPECT(*counter == 2500);
    });
  for (std::thread &thread : threads)
    thread.join();
}

static void child_drops_the_pending_work() {
  int *order = pinned(), status;
  gate held(nullptr);
  append<<<1, 1>>>(order, 1);
  if (fork() == 0) {
    append<<<2, 1>>>(order, 2);
    while (hipStreamQuery(nullptr) == hipErrorNotReady) {
    }
    exit(*order != 22);
  }
  EXPECT(wait(&status) > 0 && status == 0);
  held.open();
  finish();
  EXPECT(*order == 1);
}

static void times_are_for_the_next_launch_only() {
  volatile uint64_t refused[2] = {}, first[2] = {}, second[2] = {};
  int *value = pinned();
  __cpu_device_time_next(nullptr, refused);
  store<<<0, 1>>>(value, 1);
  EXPECT(hipGetLastError() == hipErrorInvalidConfiguration);
  gate held(nullptr);
  __cpu_device_time_next(nullptr, first);
  store<<<1, 1>>>(value, 1);
  __cpu_device_time_next(nullptr, second);
  store<<<1, 1>>>(value, 2);
  EXPECT(!first[0]);
  held.open();
  finish();
  EXPECT(!refused[0] && !refused[1]);
  EXPECT(first[0] && first[0] <= first[1] && first[1] <= second[0] && second[0] <= second[1]);
}

__global__ void say_last() {
  printf("the last kernel ran\n");
}

// Each order has an even chance in each of the 200 rounds.
static void race() {
  int *order = pinned(), in_order = 0;
  hipStream_t first = new_stream(), second = new_stream();
  for (int round = 0; round < 200; ++round) {
    *order = 0;
    append<<<1, 1, 0, first>>>(order, 1);
    append<<<1, 1, 0, second>>>(order, 2);
    finish();
    in_order += *order == 12;
  }
  EXPECT(in_order >= 40 && in_order <= 160);
}

int main(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "race")) {
    race();
    return 0;
  }
  if (argc > 1) {
    say_last<<<1, 1>>>();
    gate never_opened(nullptr);
    return 0;
  }
  kernels_wait_for_later_ones();
  null_stream_takes_turns_with_blocking_streams();
  each_thread_has_its_own_stream();
  a_wait_is_for_the_record_before_it();
  copies();
  freed_memory_is_reused_in_stream_order();
  host_function_holds_up_only_its_stream();
  long_queues_keep_their_order();
  child_drops_the_pending_work();
  times_are_for_the_next_launch_only();
}
