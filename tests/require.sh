# Sourced by the scripts here: finds what is missing, and installs it from Debian's packages where it can.
OCLGRIND_ICD=${OCLGRIND_ICD:-/usr/lib/oclgrind/liboclgrind-rt-icd.so}
missing_names=()
missing_packages=()

# require NAME DEBIAN_PACKAGE CHECK...
require() {
  if ! "${@:3}" >/dev/null 2>&1; then
    missing_names+=("$1")
    missing_packages+=("$2")
  fi
}

has_opencl_loader() {
  PATH=$PATH:/sbin ldconfig -p | grep 'libOpenCL\.so\.1 '
}

install_missing() {
  [ ${#missing_packages[@]} -gt 0 ] || return 0
  local names
  names=$(printf '%s, ' "${missing_names[@]}")
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if command -v apt-get >/dev/null && command -v "${as_root[0]:-env}" >/dev/null; then
    echo "Installing ${names%, } from Debian's packages: ${missing_packages[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${missing_packages[@]}" >/dev/null
    # Debian starts a server that it installs, now and at every boot. The tests start their own.
    if [[ " ${missing_packages[*]} " == *' prometheus '* ]]; then
      "${as_root[@]}" service prometheus stop >/dev/null
      "${as_root[@]}" update-rc.d prometheus disable >/dev/null
    fi
    return
  fi
  echo "Please install ${names%, } (on Debian: ${missing_packages[*]}). What needs them is skipped." >&2
  [ "${CI:-}" != true ]
}
