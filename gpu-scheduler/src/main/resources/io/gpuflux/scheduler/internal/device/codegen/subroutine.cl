
static __attribute__((noinline)) ${T} ${identifier}(${parameters}) {
    ${statements}
    return ${result};
}
