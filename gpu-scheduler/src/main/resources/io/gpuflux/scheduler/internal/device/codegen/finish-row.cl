const int lanes = min(vectors - w.block * ${W}, ${W});
const int at = ${at};
const int${N} position = firstRow + row;
const ${real}${N} in0 = sum;
${row}
