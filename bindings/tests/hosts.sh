# shellcheck shell=bash
# For each host, `build_HOST` installs its package and makes a new project that uses it, with a
# `driver`. `test_HOST` then checks both. They run in that project's folder, outside the checkout.
# Source this from the repository's root, with FRAMELET_LIB_DIR set.

# shellcheck source=.ci/lib.sh
source .ci/lib.sh
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

need_apt libjansson-dev python3-dev
tools=$(need_venv bindings pytest==9.1.1 mypy==1.20.0)/bin

# Packages are built from a repository of their own sources, so the checkout stays clean.
source=$work/source
mkdir "$source"
tar -c --exclude target --exclude __pycache__ bindings include | tar -x -C "$source"
git -C "$source" init -q -b main
git -C "$source" add .
git -C "$source" -c user.name=ci -c user.email=ci@localhost commit -q -m Sources

"$source/bindings/c/install.sh" "$work/installed"
mv "$work/installed" "$work/moved"
export CMAKE_PREFIX_PATH=$work/moved PKG_CONFIG_PATH=$work/moved/lib/pkgconfig
export CMAKE_GENERATOR=Ninja
with_library=(env "LD_LIBRARY_PATH=$work/moved/lib")
maven=(mvn --batch-mode --quiet "-Dmaven.repo.local=$CACHE/maven")
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

enter() {
  cp -r "$source/bindings/tests/$1" "$work"
  cd "$work/$1" || return
}

# example FOLDER LANGUAGE [N]: a README's first example, with the others before its last N lines.
example() {
  awk -v fence="\`\`\`$2" -v tail="${3:-0}" '
    $0 == "```" { inside = 0 }
    inside { if (blocks == 1) first[++count] = $0; else rest = rest $0 "\n" }
    $0 == fence { inside = ++blocks }
    END { for (i = 1; i <= count; i++) { print first[i]; if (i == count - tail) printf "%s", rest } }
  ' "$source/bindings/$1/README.md"
}

# prints_the_frame COMMAND...
prints_the_frame() {
  "$@" | tee printed
  grep -q Commerce_buy printed
}

# driver COMMAND...: makes ./driver run it.
driver() {
  printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${*@Q}" >driver
  chmod +x driver
}

# same UNIT: compares standard input with the command line's analysis.
same() { python3 "$source/bindings/tests/same.py" "$root/target/debug/framelet" "$1"; }
same_from_driver() { ./driver <"$source/bindings/tests/inputs.jsonl" | same "$1"; }

build_with_cmake() {
  cmake -S . -B . --log-level=WARNING "$@"
  cmake --build .
}

build_c() {
  example c c >example.c
  cp "$root/examples/parse.c" .
  build_with_cmake
}

test_c() {
  prints_the_frame ./example
  prints_the_frame ./static_example
  # shellcheck disable=SC2046
  cc example.c $(pkg-config --cflags --libs framelet) -o found_by_pkg_config
  prints_the_frame "${with_library[@]}" ./found_by_pkg_config
  same_from_driver bytes
}

build_cpp() {
  example cpp cpp 1 >example.cpp
  build_with_cmake
}

test_cpp() {
  prints_the_frame ./example
  same_from_driver bytes
}

build_python() {
  "$tools/pip" wheel -q "$source/bindings/python"
  "$tools/pip" install -q --target packages framelet-*.whl
  driver env "PYTHONPATH=$PWD/packages" "$tools/python" "$PWD/driver.py"
}

test_python() {
  example python python >example.py
  "$tools/mypy" --strict --python-version 3.10 "$source/bindings/python/src" example.py driver.py \
    "$source"/bindings/tests/*.py "$root/tests/c/abi.py"
  PYTHONPATH=packages "$tools/pytest" -q "$source/bindings/python/tests"
  same_from_driver chars

  python3 -m venv --without-pip from_git
  "$tools/pip" --python from_git install -q "git+file://$source#subdirectory=bindings/python"
  prints_the_frame from_git/bin/python example.py
}

build_go() {
  go mod init example
  go mod edit -replace "framelet=$source/bindings/go"
  go mod tidy
  go build -o compiled
  driver "${with_library[@]}" "$PWD/compiled"
}

test_go() {
  diff /dev/null <(gofmt -d "$source/bindings")
  go vet framelet .
  "${with_library[@]}" go test -count=1 framelet
  same_from_driver bytes

  # Go takes no file:// URL, so git is told that a name which resolves nowhere stands for one.
  local name=git.invalid/framelet.git
  mkdir from_git && cd from_git || return
  example go go 1 >example.go
  export GOPRIVATE=git.invalid GOMODCACHE=$PWD/../modules GOFLAGS="$GOFLAGS -modcacherw"
  export GIT_ALLOW_PROTOCOL=file:https GIT_CONFIG_COUNT=2
  export GIT_CONFIG_KEY_0=url.file://$source.insteadOf GIT_CONFIG_VALUE_0=https://$name
  export GIT_CONFIG_KEY_1=$GIT_CONFIG_KEY_0 GIT_CONFIG_VALUE_1=https://${name%.git}
  go mod init example
  go mod edit -replace "framelet=$name/bindings/go@$(git -C "$source" rev-parse HEAD)"
  go mod tidy
  prints_the_frame "${with_library[@]}" go run .
}

# Installing also runs the tests.
build_java() {
  "${maven[@]}" -f "$source/bindings/java" install
  example java java 3 >src/main/java/Example.java
  "${maven[@]}" compile exec:exec
  driver java -cp "$(cat classpath)" Driver
}

test_java() {
  local reports=$source/bindings/java/target/surefire-reports
  grep -h 'Tests run: [1-9]' "$reports"/*.txt
  # Most findings of -Xcheck:jni are only warnings, which Surefire puts in its reports.
  if grep -rE 'WARNING( in native|: JNI)' "$reports"; then return 1; fi
  "${maven[@]}" com.spotify.fmt:fmt-maven-plugin:2.25:check "-DsourceDirectory=$source/bindings"
  prints_the_frame java -cp "$(cat classpath)" Example
  JAVA_TOOL_OPTIONS=-Xcheck:jni same_from_driver utf16
}

# The bridge builds the engine itself, so it is taken from the checkout.
build_cxx() {
  cp "$source/bindings/tests/cpp/json.hpp" .
  example cpp/bridge cpp 1 >example.cpp
  example cpp/bridge cmake >CMakeLists.txt
  echo "add_executable(driver driver.cpp)
    target_link_libraries(driver framelet::bridge jansson)" >>CMakeLists.txt
  build_with_cmake "-DFRAMELET=$root" "-DFRAMELET_CARGO_PROFILE=${bridge_profile:-release}" \
    "-DFRAMELET_CARGO_TARGET_DIR=$CACHE/bridge"
}

test_cxx() {
  prints_the_frame ./example
  same_from_driver bytes
  cd "$root/bindings/cpp/bridge" || return
  cargo fmt --check
  CARGO_TARGET_DIR=$CACHE/bridge cargo clippy --quiet -- -D warnings
}

# After java, whose jar it needs.
build_spark() {
  "${maven[@]}" -f "$source/bindings/spark" install
}

test_spark() {
  local spark jars=("$source"/bindings/{java,spark}/target/framelet-*.jar)
  spark=$(need_venv spark pyspark==4.3.0)/bin
  example spark python >example.py
  "$tools/mypy" --strict --python-executable "$spark/python" --follow-imports=silent \
    "$source/bindings/spark/src/main/resources"
  export PATH=$spark:$PATH SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13
  export JAVA_TOOL_OPTIONS=$MAVEN_OPTS
  prints_the_frame spark-submit --master 'local-cluster[2,2,1024]' \
    --jars "${jars[0]},${jars[1]}" --py-files "${jars[1]}" --conf spark.ui.enabled=false \
    --conf spark.locality.wait=0 --conf spark.log.level=ERROR \
    job.py "$root/models/small.safetensors" "$source/bindings/tests/inputs.jsonl" output.jsonl
  same chars <output.jsonl
}
