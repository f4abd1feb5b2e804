global const int *restrict offsets, global const int *restrict indexes, global const ${real} *restrict values,
global const int *restrict firstRows, global const ${real}${N} *restrict xs, global ${real}${N} *carries,
const int vectors, const int columns, const int allRows, const int firstRow, const int rows, const int tiles
