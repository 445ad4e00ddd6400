//! Which things of an image a sketch moves, and by what.

use crate::groups::Groups;
use crate::image::{MentalImage, Thing};
use crate::models::Model;
use crate::playouts::Premise;
use mindseye_motion::boid_mover;
use mindseye_shaders::sketch::{DRIFTS, FOLLOWS, Mover, PURSUES, Term};

/// All that some boid flees from, or some pursuer chases.
pub fn heeded(image: &MentalImage) -> Groups {
    let watchers = image.things.iter().filter(|thing| matches!(thing.model, Model::Boid(_) | Model::Pursuit(_)));
    watchers.fold(Groups::NONE, |all, thing| all | thing.heeds)
}

/// The indices of the actor, and then of all that moves, is heeded or is named by a term. The rest are only obstacles.
pub fn things_that_matter(image: &MentalImage, heeded: Groups, terms: &[Term]) -> Vec<usize> {
    let named = terms.iter().fold(heeded, |all, term| all | Groups(term.what | term.to));
    let matters = |thing: &Thing| thing.model != Model::Fixed || thing.groups.any_of(named);
    let (actor, _) = image.actor();
    let others = (0..image.things.len()).filter(|index| *index != actor && matters(&image.things[*index]));
    std::iter::once(actor).chain(others).collect()
}

/// A record for each of `things`, which are indices into the image.
pub fn movers(image: &MentalImage, things: &[usize]) -> Vec<Mover> {
    let mut movers: Vec<Mover> = things.iter().map(|index| mover(&image.things[*index])).collect();
    // One that follows a track heeds nothing, so that field holds the number of its track.
    for (track, follower) in (0..).zip(movers.iter_mut().filter(|mover| mover.model == FOLLOWS)) {
        follower.heeds = track;
    }
    movers
}

fn mover(thing: &Thing) -> Mover {
    let model = match &thing.model {
        Model::Boid(flocking) => boid_mover(flocking),
        Model::Pursuit(pursuit) => Mover {
            model: PURSUES,
            speed: pursuit.speed,
            agility: pursuit.agility,
            view_distance: pursuit.view_distance,
            ..Mover::default()
        },
        Model::Learned(_) => Mover { model: FOLLOWS, ..Mover::default() },
        _ => Mover { model: DRIFTS, ..Mover::default() },
    };
    Mover {
        position: thing.position,
        radius: thing.ball().radius,
        velocity: if thing.model == Model::Fixed { [0.0; 3] } else { thing.velocity },
        groups: thing.labels().0,
        heeds: thing.heeds.0,
        ..model
    }
}

/// The velocity at each step of each thing that has a learned model. No action changes those, so they are worked out
/// once for all playouts.
pub fn tracks(premise: &Premise) -> Vec<[f32; 3]> {
    let seconds = premise.timing.step_seconds;
    let mut tracks = Vec::new();
    for thing in &premise.image.things {
        let Model::Learned(learned) = &thing.model else { continue };
        let mut ball = thing.ball();
        tracks.reserve(premise.steps as usize);
        for _ in 0..premise.steps {
            ball.velocity = learned.steer(&ball, seconds);
            ball.position += ball.velocity * seconds;
            tracks.push(ball.velocity.to_array());
        }
    }
    tracks
}
