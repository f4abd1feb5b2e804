GF_INLINE ${T} ${identifier}(${parameters}) {
    ${body}
}
