/* The event loop's state is laid out for the cache of the processor that runs it. */
#ifndef TS_HOST_CACHE_H
#define TS_HOST_CACHE_H

#include <stdlib.h>
#include <string.h>

#define TS_HOST_LINE_BYTES 64

/* As calloc, for a type that is aligned to TS_HOST_LINE_BYTES. */
static inline void *ts_calloc_lines(size_t count, size_t size)
{
    void *lines = aligned_alloc(TS_HOST_LINE_BYTES, count * size);
    return lines ? memset(lines, 0, count * size) : NULL;
}

#endif
