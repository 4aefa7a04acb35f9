// Many programs sort with a comparison that is no true order, and rely on what V8 then does. For a short array, that
// is to take the run at its start, and to insert each other item by a binary search.

enum { SHORTEST_MERGED = 64 };

static void sort_slots(ValueSlot *slots, size_t count, void *sort) {
    if (count < 2 || count >= SHORTEST_MERGED) return rqsort(slots, count, sizeof *slots, js_array_cmp_generic, sort);

    size_t run = 2;
    bool descends = js_array_cmp_generic(&slots[1], &slots[0], sort) < 0;
    while (run < count && (js_array_cmp_generic(&slots[run], &slots[run - 1], sort) < 0) == descends) run++;
    for (size_t i = 0; descends && i < run / 2; i++) {
        ValueSlot first = slots[i];
        slots[i] = slots[run - 1 - i];
        slots[run - 1 - i] = first;
    }

    for (; run < count; run++) {
        ValueSlot item = slots[run];
        size_t low = 0;
        for (size_t high = run; low < high;) {
            size_t middle = (low + high) / 2;
            if (js_array_cmp_generic(&item, &slots[middle], sort) < 0) high = middle;
            else low = middle + 1;
        }
        memmove(&slots[low + 1], &slots[low], (run - low) * sizeof item);
        slots[low] = item;
    }
}
