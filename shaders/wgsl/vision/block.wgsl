// An invocation's block of 4×4 cells, which it keeps in registers as a matrix whose vectors are its rows.
// All indices are constant, since any other would put the matrix in memory.

const ZERO = mat4x4f();
const ONES = vec4f(1.0);

// Its column and row among the blocks of its view.
var<private> block: vec2u;

fn sum_of(m: mat4x4f) -> f32 {
    return dot(m[0] + m[1] + m[2] + m[3], ONES);
}

fn sum_of_products(a: mat4x4f, b: mat4x4f) -> f32 {
    return dot(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3], ONES);
}

fn greater(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]));
}

fn absolute(m: mat4x4f) -> mat4x4f {
    return mat4x4f(abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3]));
}

fn times(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]);
}

fn reversed(m: mat4x4f) -> mat4x4f {
    return mat4x4f(m[3], m[2], m[1], m[0]);
}

// A block of a plane, row by row.
alias Words = array<vec4u, BLOCK_SIDE>;

// Where this block starts in a plane of cells that starts at `start`.
fn corner(start: u32) -> u32 {
    return start + BLOCK_SIDE * (block.y * SIDE + block.x);
}

fn read_line(at: u32, stride: u32) -> vec4u {
    return vec4u(planes[at], planes[at + stride], planes[at + 2u * stride], planes[at + 3u * stride]);
}

fn read_block(plane: u32, view: u32) -> Words {
    let at = corner(plane + view * CELLS);
    return Words(
        read_line(at, 1u),
        read_line(at + SIDE, 1u),
        read_line(at + 2u * SIDE, 1u),
        read_line(at + 3u * SIDE, 1u),
    );
}

fn write_row(at: u32, words: vec4u) {
    planes[at] = words.x;
    planes[at + 1u] = words.y;
    planes[at + 2u] = words.z;
    planes[at + 3u] = words.w;
}

fn write_block(start: u32, words: Words) {
    let at = corner(start);
    write_row(at, words[0]);
    write_row(at + SIDE, words[1]);
    write_row(at + 2u * SIDE, words[2]);
    write_row(at + 3u * SIDE, words[3]);
}

// One byte of each word, from 0 to 255.
fn line_bytes(words: vec4u, byte: u32) -> vec4f {
    return vec4f((words >> vec4u(8u * byte)) & vec4u(0xffu));
}

fn bytes(words: Words, byte: u32) -> mat4x4f {
    return mat4x4f(
        line_bytes(words[0], byte),
        line_bytes(words[1], byte),
        line_bytes(words[2], byte),
        line_bytes(words[3], byte),
    );
}

// `row` · (r, g, b, 1), for colours from 0 to 255.
fn line_channel(colors: vec4u, row: vec4f) -> vec4f {
    return row.w + row.x * line_bytes(colors, 0u) + row.y * line_bytes(colors, 1u) + row.z * line_bytes(colors, 2u);
}

fn channel_of(colors: Words, row: vec4f) -> mat4x4f {
    return mat4x4f(
        line_channel(colors[0], row),
        line_channel(colors[1], row),
        line_channel(colors[2], row),
        line_channel(colors[3], row),
    );
}

fn bits_of(m: mat4x4f) -> Words {
    return Words(bitcast<vec4u>(m[0]), bitcast<vec4u>(m[1]), bitcast<vec4u>(m[2]), bitcast<vec4u>(m[3]));
}
