#include "runtime/rt_ffts.h"
