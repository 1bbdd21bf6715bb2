#include "sim/queue.h"

void ts_queue_start(ts_queue *queue, ts_ps now, double bucket_ps)
{
    for (int i = 0; i < TS_QUEUE_BUCKETS; i++)
        ts_list_clear(&queue->buckets[i]);
    ts_list_clear(&queue->pushed);
    ts_list_clear(&queue->far);
    queue->far_bucket = INT64_MAX;
    queue->buckets_per_ps = 1 / ts_max(bucket_ps, 1);
    queue->current = (int64_t)((double)now * queue->buckets_per_ps);
}

/* Empties a list, and returns its events, the last of which links to NULL. */
static ts_event *take_all(ts_event_list *list)
{
    *list->end = NULL;
    ts_list_clear(list);
    return list->first;
}

static void put_in_buckets(ts_queue *queue, ts_event *event)
{
    int64_t current = queue->current;
    for (ts_event *next; event; event = next) {
        next = event->next;
        int64_t bucket = ts_max_ps((int64_t)((double)event->time * queue->buckets_per_ps), current);
        if (bucket - current < TS_QUEUE_BUCKETS) {
            ts_list_add(&queue->buckets[bucket & (TS_QUEUE_BUCKETS - 1)], event);
        } else {
            ts_list_add(&queue->far, event);
            queue->far_bucket = bucket < queue->far_bucket ? bucket : queue->far_bucket;
        }
    }
}

ts_event *ts_queue_take(ts_queue *queue)
{
    put_in_buckets(queue, take_all(&queue->pushed));
    for (int empty = 0; empty < TS_QUEUE_BUCKETS || queue->far_bucket != INT64_MAX; empty++) {
        if (empty == TS_QUEUE_BUCKETS)
            queue->current = queue->far_bucket;
        if (queue->current == queue->far_bucket) {
            queue->far_bucket = INT64_MAX;
            put_in_buckets(queue, take_all(&queue->far));
        }
        ts_event_list *bucket = &queue->buckets[queue->current++ & (TS_QUEUE_BUCKETS - 1)];
        if (!ts_list_is_empty(bucket))
            return take_all(bucket);
    }
    return NULL;
}
