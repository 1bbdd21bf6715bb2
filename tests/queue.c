#include "sim/queue.h"

#include <criterion/criterion.h>

static ts_queue queue;

Test(queue, events_leave_by_bucket_and_then_in_turn)
{
    ts_event events[6];
    const ts_ps far = (ts_ps)3 * 8 * TS_QUEUE_BUCKETS;
    const ts_ps times[] = {far + 7, 15, 7, 8, 1000000000, far};
    const int order[] = {2, -1, 1, 3, -1, 0, 5, -1, 4, -1}; /* -1 ends a bucket */
    ts_queue_start(&queue, 0, 8);
    for (int i = 0; i < 6; i++)
        ts_queue_push(&queue, &events[i], times[i]);
    const ts_event *event = NULL;
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        event = event ? event->next : ts_queue_take(&queue);
        cr_assert_eq(event, order[i] < 0 ? NULL : &events[order[i]], "at %zu", i);
    }
    cr_assert_null(ts_queue_take(&queue));
}

Test(queue, an_event_for_a_bucket_already_taken_keeps_its_time_and_comes_next)
{
    ts_event first, second;
    ts_queue_start(&queue, 0, 8);
    ts_queue_push(&queue, &first, 20);
    ts_queue_push(&queue, &second, 32);
    cr_assert_eq(ts_queue_take(&queue), &first);
    cr_assert_eq(ts_queue_taken_from(&queue), 16);
    ts_queue_push(&queue, &first, 21);
    cr_assert_eq(ts_queue_take(&queue), &first);
    cr_assert_eq(first.time, 21);
    cr_assert_eq(ts_queue_take(&queue), &second);
}
