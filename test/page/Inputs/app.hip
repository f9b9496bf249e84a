// usage: app ROUNDS [killed]. Has something for each view of the page. The checks find a line by the
// name in its comment.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <gpu_memprof.h>
#include <hip/hip_runtime.h>
#include <unistd.h>

extern "C" __attribute__((weak)) int __memprof_profile_dump();

constexpr int items = 4096, stride = 32, mib = 1 << 20;

struct particle {
  char kind;
  double mass;
  float speed;
  char history[80];
};

__global__ void gather(float *out, const float *in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride]; // @gather
}

__global__ void total(float *sum, const float *values) {
  atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

float *make_spare() asm("</script><b>");
__attribute__((noinline)) float *make_spare() {
  float *spare;
  return hipMalloc(&spare, 4 * mib) == hipSuccess ? spare : nullptr; // @spare </script><b>
}

void *volatile kept;

__attribute__((noinline)) void scratch(int bytes, int times) {
  for (int i = 0; i < times; i++) {
    kept = malloc(bytes); // @scratch
    free(kept);
  }
}

// 15 + 300 + 7 + 2 = 324 allocations, of 240 + 9,600 + 448 + 256 = 10,544 bytes.
__attribute__((noinline)) void prepare() {
  scratch(16, 15);
  scratch(32, 300);
  scratch(64, 7), scratch(128, 2);
}

// Two leaks with one cause.
__attribute__((noinline)) void set_up() {
  kept = calloc(1, 3000);
  kept = calloc(1, 1152); // @tie 1.125 KiB is rounded to an even digit.
  kept = nullptr;
}

// Writes each of 100 masses and speeds once, and reads each mass 5 times.
__attribute__((noinline)) double weigh(volatile particle *particles) {
  double sum = 0;
  for (int i = 0; i < 100; i++) {
    particles[i].mass = i;
    particles[i].speed = 1;
  }
  for (int i = 0; i < 500; i++)
    sum += particles[i % 100].mass; // @weigh
  return sum;
}

int main(int argc, char **argv) {
  int rounds = static_cast<int>(strtol(argv[1], nullptr, 10));
  prepare(); // @prepare
  set_up();
  kept = malloc(8); // A minor leak.
  void *volatile big = malloc(2 * mib);
  free(big);
  particle *particles = new particle[100]; // @particles
  weigh(particles);
  delete[] particles;

  float *in, *out, *sum, *spare = make_spare();
  char *arena;
  hipStream_t stream;
  (void)hipStreamCreate(&stream);
  (void)hipMalloc(&in, items * stride * sizeof(float)); // @in
  (void)hipMalloc(&out, items * sizeof(float));         // @out
  (void)hipMalloc(&sum, sizeof(float));                 // @sum
  (void)hipMalloc(&arena, 8 * mib);
  (void)hipMemset(in, 0, items * stride * sizeof(float));
  (void)hipMemset(sum, 0, sizeof(float));
  for (int round = 0; round < rounds; round++) {
    // The pool keeps 1 MiB more in each round, and gets another back just before the mark.
    gpu_memprof_pool_alloc("arrays", arena + 7 * mib, mib);
    gpu_memprof_pool_alloc("arrays", arena + round * mib, mib);
    gather<<<items / 256, 256>>>(out, in);
    (void)hipDeviceSynchronize();
    usleep(5000);
    gpu_memprof_pool_free("arrays", arena + 7 * mib);
    gpu_memprof_mark("</script><b>");
    usleep(5000);
  }
  for (int i = 0; i < 2; i++) {
    total<<<items / 64, 64, 0, stream>>>(sum, out);
    (void)hipStreamSynchronize(stream);
    usleep(5000);
  }
  if (argc > 2 && strcmp(argv[2], "killed") == 0) {
    __memprof_profile_dump();
    raise(SIGKILL);
  }
  for (float *buffer : {in, out, sum, spare})
    (void)hipFree(buffer);
  kept = arena;
}
