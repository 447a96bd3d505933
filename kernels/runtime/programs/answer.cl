#ifdef HEADER
#include "value.h"
#endif
#ifdef BROKEN
#error broken_on_purpose
#endif
#ifdef SUSPECT
#warning suspect_on_purpose
#endif
#ifndef VALUE
#define VALUE 7
#endif

kernel void answer(global int *out) {
  *out = VALUE;
}
