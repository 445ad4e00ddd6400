//! What the host and the kernels of `wgsl/sketch/` agree on. The WGSL explains the fields.

use crate::{Layout, shared_constants, twin};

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
    /// A [`Mover::model`]: where it is at each step is given.
    FOLLOWS: u32 = 3;
    /// A [`Term::role`]. Terms are sorted by theirs.
    AIM: u32 = 0;
    /// A [`Term::role`].
    FOUL: u32 = 1;
    /// A [`Term::role`]: it is charged for the moment before each step.
    COST: u32 = 2;
    /// A [`Term::role`].
    GUIDE: u32 = 3;
    /// A [`Term::role`]: it is charged for the moment after each step.
    RUNNING: u32 = 4;
    /// A [`Term::role`]: it is charged for the last moment.
    TERMINAL: u32 = 5;
    /// A [`Term::measure`]. This and the next two are about pairs of things.
    HOLDS: u32 = 0;
    /// A [`Term::measure`].
    DISTANCE: u32 = 1;
    /// A [`Term::measure`].
    CLEARANCE: u32 = 2;
    /// A [`Term::measure`].
    TO_POINT: u32 = 3;
    /// A [`Term::measure`].
    SPEED: u32 = 4;
    /// A [`Term::measure`].
    EFFORT: u32 = 5;
    /// A [`Term::measure`].
    SMOOTHNESS: u32 = 6;
    /// The cost of clearance stops growing at this many falloffs of overlap, so that it stays finite.
    DEEPEST_FALLOFF: f32 = 10.0;
    /// A thing that is faster than this faces where it goes.
    HEADING_SPEED: f32 = 0.1;
    /// A [`Job::drive`].
    WALKER: u32 = 0;
    /// A [`Job::drive`].
    UNICYCLE: u32 = 1;
    /// A [`Job::drive`].
    CAR: u32 = 2;
    /// A [`Job::drive`]. This and the next do not turn.
    HOLONOMIC: u32 = 3;
    /// A [`Job::drive`].
    FLYER: u32 = 4;
    /// A walker jumps if its third control is above this.
    JUMP_THRESHOLD: f32 = 0.5;
    /// A control is a whole number of steps, of which this many make 1.
    CONTROL_STEPS: f32 = 524_288.0;
    /// A circling boid steers by where it will be in this many seconds.
    CIRCLING_DAMPING: f32 = 2.0;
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
    /// Obstacles further than this from a body's surface are not looked at.
    CONTACT_RANGE: f32 = 0.1;
    /// How often a body is pushed out of the obstacle that it is deepest in, before it counts as wedged.
    PUSHES: u32 = 4;
    /// An overlap that is not worth another push.
    SETTLED: f32 = 1e-4;
    /// The most tries at showing that two things kept apart during a step. If those run out, they touched.
    SWEEPS: u32 = 12;
    /// Whatever comes this near to a fixed thing touches it, since contact leaves a body only about at its surface.
    SKIN: f32 = 0.002;
    /// A solid is upright if its local Y has at least this much of the world's.
    UPRIGHT: f32 = 0.999_999;
    /// The invocations of a workgroup of the search's kernels.
    SEARCH_GROUP: u32 = 64;
    /// The plans of a round that are not drawn: the mean, and the best so far.
    KEPT_PLANS: u32 = 2;
    /// A plan keeps its noise for 1, 2, 4, … actions. These are how many such lengths there are.
    NOISE_SCALES: u32 = 5;
    /// The sum of four random bytes has this mean…
    NOISE_MEAN: f32 = 510.0;
    /// …and this standard deviation.
    NOISE_DEVIATION: f32 = 147.8;
    /// How far the cross-entropy method moves its spread towards that of the elite. What remains keeps it from collapsing.
    REFIT_SHARE: f32 = 0.7;
    /// What a planner adds for a playout that fails at its last moment. One that fails at its first costs twice this.
    FAILURE_COST: f32 = 1e6;
}

twin! {
    /// What all workgroups of a dispatch share.
    Pace {
        steps_per_dispatch: u32,
        two: u32,
        round: u32,
        most_playouts: u32,
    }
}

twin! {
    /// One start of a mental image, and where its playouts lie.
    Job {
        last_action: [f32; 3],
        has_last_action: u32,
        drive: u32,
        speed: f32,
        reverse_speed: f32,
        jump_speed: f32,
        max_change: f32,
        max_turn: f32,
        turn_per_speed: f32,
        gravity: f32,
        floats: u32,
        grounded: u32,
        allowed_depth: f32,
        max_closing: f32,
        effort: f32,
        step_seconds: f32,
        steps: u32,
        steps_per_action: u32,
        substeps: u32,
        first_thing: u32,
        movers: u32,
        first_solid: u32,
        first_obstacle: u32,
        obstacles: u32,
        first_group: u32,
        playouts: u32,
        first_action: u32,
        first_length: u32,
        first_velocity: u32,
        first_track: u32,
        tracks: u32,
        first_term: u32,
        terms: u32,
        first_member: u32,
        heeded: u32,
        first_trace: u32,
        first_ending: u32,
        trace_every: u32,
        frames: u32,
        padding: [u32; 3],
    }
}

twin! {
    /// A thing at the start of a sketch. The first of a job is the actor.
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
        facing: [f32; 2],
        height_range: f32,
        obstacle: u32,
    }
}

twin! {
    /// One line of a goal.
    Term {
        point: [f32; 3],
        role: u32,
        measure: u32,
        weight: f32,
        size: f32,
        pairs: u32,
        what: [u32; 2],
        to: [u32; 2],
        surfaces: u32,
        in_sight: u32,
        min_cosine: f32,
        padding: u32,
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
    /// One mover of one playout, between dispatches and at the end.
    State {
        position: [f32; 3],
        moment: u32,
        velocity: [f32; 3],
        grounded: u32,
        facing: [f32; 2],
        earlier_facing: [f32; 2],
        earlier_position: [f32; 3],
        padding: u32,
    }
}

twin! {
    /// The search for one plan.
    Search {
        seed: u32,
        plans: u32,
        actions: u32,
        committed: u32,
        samples: u32,
        worst: u32,
        elite: u32,
        is_mppi: u32,
        temperature: f32,
        has_aim: u32,
        steps: u32,
        step_seconds: f32,
        first_action: u32,
        first_ending: u32,
        first_slot: u32,
        first_loss: u32,
        best: u32,
        least_loss: f32,
        elite_loss: f32,
        rounds_done: u32,
    }
}

twin! {
    /// The distribution from which one action of a plan is drawn.
    Slot {
        mean: [f32; 4],
        spread: [f32; 4],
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

/// The structs that have twins.
pub const LAYOUTS: &[Layout] =
    &[Pace::LAYOUT, Job::LAYOUT, Mover::LAYOUT, Term::LAYOUT, Obstacle::LAYOUT, Ending::LAYOUT, State::LAYOUT];

/// Those of the search's kernels.
pub const SEARCH_LAYOUTS: &[Layout] = &[Search::LAYOUT, Slot::LAYOUT];
