//! The world's columns, its grid, and the files that it reads.

mod columns;
mod frame;
mod grid;
mod mesh_files;
