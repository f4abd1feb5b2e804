// Local counters of 16 bits, two to a word. Whatever does not fit goes to the 32-bit counters in global memory, where
// sums wrap, so the totals are exact in any order of additions.
static inline void add_packed(local uint *words, global uint *counts, int slot, uint count) {
    if (count > 0xffff) {
        atomic_add(counts + slot, count & 0xffff0000u);
        count &= 0xffff;
    }
    const uint added = count << 16 * (slot & 1);
    const uint before = atomic_add(words + (slot >> 1), added);
    // Only the addition that makes a half overflow sees it do so. The low half has then added 1 to the high half.
    if ((before & 0xffff) + (added & 0xffff) > 0xffff) {
        atomic_add(counts + slot, 0x10000u);
        atomic_add(counts + slot + 1, UINT_MAX);
    }
    if (before + added < before) {
        atomic_add(counts + (slot | 1), 0x10000u);
    }
}

static inline uint packed_count(local const uint *words, int slot) {
    return words[slot >> 1] >> 16 * (slot & 1) & 0xffff;
}
