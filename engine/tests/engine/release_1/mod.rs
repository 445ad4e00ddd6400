//! FROZEN: programs written against release 0.1.0. Never edit this folder; if it fails, a promise to users is broken.
//!
//! They share no code with other tests. Values come from closed forms, and no walker's exact path is among them.

#![allow(deprecated, clippy::all, reason = "later advice cannot be taken here")]

mod eyes;
mod playouts;
mod scenarios;

#[track_caller]
fn assert_near<const N: usize>(got: [f32; N], expected: [f32; N], tolerance: f32) {
    let is_near = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= tolerance);
    assert!(is_near, "{got:?} is not within {tolerance} of {expected:?}");
}

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
