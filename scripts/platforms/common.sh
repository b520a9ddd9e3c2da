# shellcheck shell=bash
# What the scripts in this folder share. Each runs from the repository's root, and keeps all that it makes under build/.
set -euo pipefail
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.."
tools=$PWD/build/tools
build_options=(-DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG -Wno-psabi" -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DTHRONG_BUILD_TESTS=ON -DTHRONG_WERROR=ON)

# conda_tools NAME PACKAGE=VERSION...: installs these from conda-forge, and puts them on the path.
conda_tools() {
  local folder=$tools/$1
  if [[ $(cat "$folder/installed" 2>/dev/null) != "${*:2}" ]]; then
    command -v micromamba >/dev/null || { echo "This needs micromamba, to install ${*:2} from conda-forge." >&2 && exit 1; }
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${@:2}"
    echo "${*:2}" >"$folder/installed"
  fi
  PATH=$folder/bin:$PATH
}

# cross_build PLATFORM TOOLCHAIN-FILE: builds libthrong, its libraries and the portable test programs in build/PLATFORM.
cross_build() {
  local folder=$PWD/build/$1 sources=$tools/sources
  local options=(-G Ninja --log-level=WARNING --toolchain "$2" "-DCMAKE_FIND_ROOT_PATH=$folder/root" -DCMAKE_PREFIX_PATH=/)
  if [[ ! -e $sources/unpacked ]]; then
    mkdir -p "$sources"
    (cd "$sources" && "$OLDPWD/scripts/debian-suite" trixie amd64 source enet libsodium libzstd >unpacking && mv unpacking unpacked)
  fi
  cmake -S cmake/cross/libraries -B "$folder/libraries" "${options[@]}" "-DSOURCES=$sources" "-DCMAKE_INSTALL_PREFIX=$folder/root" \
    -DCMAKE_INSTALL_MESSAGE=NEVER
  ninja --quiet -C "$folder/libraries" install
  # These two are only headers.
  ln -sf /usr/include/boost /usr/include/flatbuffers "$folder/root/include/"
  cmake -B "$folder" "${options[@]}" "${build_options[@]}"
  ninja --quiet -k 0 -C "$folder"
}

# run_tests MODULE: runs that file of tests/platforms, against the server in build/.
run_tests() {
  PYTHONPATH=$PWD/tests/support:$PWD/tests/platforms /usr/bin/python3 -B -m unittest --verbose "$@"
}
