const ${type}${N} in${c} = ${widen}(((global const ${element}${N} *) ${column})[w.task]);
