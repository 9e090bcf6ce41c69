// Preloaded into an ARM64 program, it says of each new thread whether that starts with PSTATE.DIT.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct Start {
  void* (*body)(void*);
  void* argument;
};

static void* ReportThenRun(void* given) {
  const struct Start start = *(struct Start*)given;
  free(given);
  unsigned long dit;
  __asm__ __volatile__("mrs %0, S3_3_C4_C2_5" : "=r"(dit));
  fputs(dit ? "thread with DIT\n" : "thread without DIT\n", stderr);
  return start.body(start.argument);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) {
  __typeof__(pthread_create)* const create = dlsym(RTLD_NEXT, "pthread_create");
  struct Start* const start = malloc(sizeof *start);
  *start = (struct Start){body, argument};
  return create(thread, attributes, ReportThenRun, start);
}
