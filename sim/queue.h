/* A calendar queue of actors, each with at most one pending event. Events come out by bucket of
 * time, and within a bucket in the order they went in. */
#ifndef TS_QUEUE_H
#define TS_QUEUE_H

#include "sim/time.h"

#include <stdbool.h>
#include <stddef.h>

#define TS_QUEUE_BUCKETS 256

typedef struct ts_event {
    ts_ps time;
    struct ts_event *next;
} ts_event;

typedef struct {
    ts_event *first, **end; /* where the next one goes; what is there means nothing */
} ts_event_list;

typedef struct {
    int64_t current; /* the first bucket not yet taken, counted from time 0 */
    double buckets_per_ps;
    /* These go to their buckets at the next take. An event's time ends a long chain of arithmetic,
     * and this way the processor can start on the next event without waiting for it. */
    ts_event_list pushed;
    ts_event_list buckets[TS_QUEUE_BUCKETS];
    ts_event_list far;  /* beyond the calendar's last bucket */
    int64_t far_bucket; /* of the earliest of those */
} ts_queue;

static inline void ts_list_clear(ts_event_list *list)
{
    list->end = &list->first;
}

static inline bool ts_list_is_empty(const ts_event_list *list)
{
    return list->end == &list->first;
}

static inline void ts_list_add(ts_event_list *list, ts_event *event)
{
    *list->end = event;
    list->end = &event->next;
}

void ts_queue_start(ts_queue *queue, ts_ps now, double bucket_ps);

/* Takes the next bucket that has events, as a list. NULL when no event is left. */
ts_event *ts_queue_take(ts_queue *queue);

/* When the bucket that was last taken begins. */
static inline ts_ps ts_queue_taken_from(const ts_queue *queue)
{
    return (ts_ps)((double)(queue->current - 1) / queue->buckets_per_ps);
}

/* An event for a bucket that has been taken joins the next. */
static inline void ts_queue_push(ts_queue *queue, ts_event *event, ts_ps time)
{
    event->time = time;
    ts_list_add(&queue->pushed, event);
}

/* Pushes events whose times are set. */
static inline void ts_queue_push_all(ts_queue *queue, const ts_event_list *list)
{
    if (ts_list_is_empty(list))
        return;
    *queue->pushed.end = list->first;
    queue->pushed.end = list->end;
}

#endif
