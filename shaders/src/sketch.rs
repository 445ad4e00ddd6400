//! What the host and the kernels of `wgsl/sketch/` agree on. The WGSL explains the fields.

use crate::twin::{Layout, shared_constants, twin};

shared_constants! {
    /// The invocations of a workgroup, and so the most movers in a sketch.
    MAX_MOVERS: u32 = 128;
    /// The birds in a workgroup of the flock kernel.
    FLOCK_GROUP: u32 = 64;
    /// The most neighbours that a bird goes through in one dispatch. No number of invocations makes one of them faster.
    NEIGHBOURS_PER_ROUND: u32 = 8192;
    /// The words of a [`Term`].
    TERM_WORDS: u32 = (size_of::<Term>() / size_of::<u32>()) as u32;
    /// An [`Ending::reached`] that is no mover: the goal is not met…
    NOBODY: u32 = u32::MAX;
    /// …what it forbids came about…
    FOULED: u32 = u32::MAX - 1;
    /// …or a position left the range of numbers.
    BROKEN: u32 = u32::MAX - 2;
    /// That range.
    LARGEST: f32 = mindseye_types::check::LARGEST;
    /// A distance to nothing, or its square.
    NOWHERE: f32 = 1e30;
    /// A [`Mover::model`].
    DRIFTS: u32 = 0;
    /// A [`Mover::model`].
    FLOCKS: u32 = 1;
    /// A [`Mover::model`].
    PURSUES: u32 = 2;
    /// A [`Mover::model`]: its velocity at each step is given.
    FOLLOWS: u32 = 3;
    /// A [`Term::role`].
    AIM: u32 = 0;
    /// A [`Term::role`].
    FOUL: u32 = 1;
    /// A [`Term::role`].
    COST: u32 = 2;
    /// A [`Term::role`].
    GUIDE: u32 = 3;
    /// A circling boid steers by where it will be in this many seconds.
    CIRCLING_DAMPING: f32 = 2.0;
    /// A bit of an action.
    RUN: u32 = 1;
    /// A bit of an action.
    JUMP: u32 = 2;
    /// A bit of an action.
    LEFT: u32 = 4;
    /// A bit of an action.
    RIGHT: u32 = 8;
    /// How fast a boid's speed returns to the one that it wants, per second.
    SPEED_RECOVERY: f32 = 3.0;
    /// The stiffness and the damping of the spring that holds a boid at its height.
    HEIGHT_SPRING: f32 = 2.0;
    /// The share of a step's gravity that acts before its move. Rapier's four substeps come to this.
    EARLY_FALL: f32 = 0.625;
    /// A body this near to a surface may stand on it…
    FOOTING_GAP: f32 = 0.05;
    /// …if the surface's normal points up by at least this much…
    FOOTING_SLOPE: f32 = 0.5;
    /// …and the body rises no faster than this.
    FOOTING_RISE: f32 = 0.5;
}

twin! {
    /// What all workgroups of a dispatch share.
    Pace {
        steps_per_dispatch: u32,
        two: u32,
    }
}

twin! {
    /// One mental image, and where its playouts lie.
    Job {
        facing: [f32; 2],
        turn: [f32; 2],
        speed: f32,
        jump_speed: f32,
        gravity: f32,
        trace_every: u32,
        step_seconds: f32,
        steps: u32,
        steps_per_action: u32,
        substeps: u32,
        first_mover: u32,
        movers: u32,
        first_obstacle: u32,
        obstacles: u32,
        first_group: u32,
        playouts: u32,
        first_playout: u32,
        first_track: u32,
        first_term: u32,
        terms: u32,
        first_trace: u32,
        first_ending: u32,
        grounded: u32,
        varies: u32,
        frames: u32,
        padding: u32,
    }
}

twin! {
    /// A moving ball at the start of a sketch. The first of a job is the agent itself.
    Mover {
        position: [f32; 3],
        radius: f32,
        velocity: [f32; 3],
        groups: u32,
        home: [f32; 3],
        home_radius: f32,
        model: u32,
        speed: f32,
        flee_speed: f32,
        agility: f32,
        over_neighbour_squared: f32,
        over_separation_squared: f32,
        cohesion: f32,
        alignment: f32,
        separation: f32,
        view_distance: f32,
        circling: f32,
        heeds: u32,
    }
}

twin! {
    /// One condition of a goal.
    Term {
        role: u32,
        what: u32,
        to: u32,
        in_sight: u32,
        within: f32,
        weight: f32,
        span_of_to: [u32; 2],
    }
}

twin! {
    /// A `Solid` of the motion crate.
    Obstacle {
        centre: [f32; 3],
        rounding: f32,
        half: [f32; 3],
        is_round: u32,
        axes: [[f32; 4]; 3],
    }
}

twin! {
    /// How a playout stands.
    Ending {
        position: [f32; 3],
        closest: f32,
        steps: u32,
        reached: u32,
        moments: u32,
        cost: f32,
    }
}

twin! {
    /// A flock's grid.
    Sky {
        origin: [f32; 2],
        cells: [u32; 2],
        cells_per_metre: f32,
        seconds: f32,
        birds: u32,
        two: u32,
        first_bird: u32,
        round: u32,
    }
}

twin! {
    /// A member of a flock.
    Bird {
        position: [f32; 3],
        kind: u32,
        velocity: [f32; 3],
        reach: f32,
        threat: [f32; 4],
    }
}

/// The bytes of a `Company`, which never leaves the device.
pub const COMPANY_BYTES: usize = 32;

/// The flock kernel's structs that have twins.
pub const FLOCK_LAYOUTS: &[Layout] =
    &[Sky::LAYOUT, Bird::LAYOUT, Layout { name: "Company", size: COMPANY_BYTES, fields: &[] }];

/// The bytes of a `State`, which never leaves the device.
pub const STATE_BYTES: usize = 48;

/// The structs that have twins.
pub const LAYOUTS: &[Layout] = &[
    Pace::LAYOUT,
    Job::LAYOUT,
    Mover::LAYOUT,
    Term::LAYOUT,
    Obstacle::LAYOUT,
    Ending::LAYOUT,
    Layout { name: "State", size: STATE_BYTES, fields: &[] },
];
