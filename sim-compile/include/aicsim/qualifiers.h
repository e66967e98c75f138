// The vendor's language extensions that mean nothing here. Memories are told apart by address, not by type.
#pragma once

// A source that specialises a template on __gm__ is compiled with a real qualifier. An address space would
// refuse the pointers that host code in the same file passes to a launch.
#ifdef AICSIM_TYPED_GM
#define __gm__ volatile
#else
#define __gm__
#endif
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __local_mem__

// A tile function takes its tiles as plain pointers.
#define __tf__
#define __in__
#define __out__
#define __cce_get_tile_ptr(tile) (tile)

#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__

// Every global is private to its block.
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__
