name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the binary, the C library and the wheel
        run: |
          cargo build --release --locked -p mindseye-cli -p mindseye-c
          python -m pip install maturin
          maturin build --release --out dist
          cp frontends/c/include/mindseye.h LICENSE-MIT LICENSE-APACHE dist
          for name in mindseye mindseye.exe libmindseye_c.so libmindseye_c.dylib mindseye_c.dll mindseye_c.dll.lib; do
            if [ -f "target/release/$name" ]; then cp "target/release/$name" dist; fi
          done
      - name: Run the binary and the wheel
        run: |
          target/release/mindseye run plaza --ticks 10 --backend cpu
          python -m pip install dist/*.whl
          python -c "import mindseye; print(mindseye.run('plaza', ticks=10, backend='cpu'))"
      - name: Build and run the C example
        if: runner.os != 'Windows'
        run: cc frontends/c/examples/guard.c -Idist -Ldist -lmindseye_c -Wl,-rpath,"$PWD/dist" -o guard && ./guard
      - name: Build and run the C example on Windows
        if: runner.os == 'Windows'
        run: clang frontends/c/examples/guard.c -Idist dist/mindseye_c.dll.lib -o guard.exe && PATH="$PWD/dist:$PATH" ./guard.exe
      - uses: actions/upload-artifact@v4
        with:
          name: mindseye-${{ runner.os }}
          path: dist
