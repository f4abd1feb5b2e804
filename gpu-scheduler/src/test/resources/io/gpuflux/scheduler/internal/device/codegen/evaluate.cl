${library}
// Evaluates nodes on every row. The input is the captures and then the columns, and the output is each node's results.
// All but the tables are bits, a long for each value.
kernel void evaluate(global const long *input, global long *results) {
    const int row = get_global_id(0) * ${width};
    const int rows = get_global_size(0) * ${width};
    ${names}
    ${statements}
    ${stores}
}
