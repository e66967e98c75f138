// Older releases declared stream capture here.
#pragma once

#include "acl/acl_rt.h"
