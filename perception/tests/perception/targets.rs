//! Named targets: sub-pixel coverage, occlusion, rank and awareness.

use crate::common::*;
use glam::Quat;
use mindseye_perception::*;

/// A 30×15 cm exit sign, straight ahead of the origin, on a wall.
fn sign_at(distance: f32) -> World {
    world_of([
        block(1, [0.15, 0.075, 0.005], [0.0, 0.0, -distance - 0.005]).colored([20, 220, 70]).tagged("exit"),
        backdrop(GREY, distance + 0.02),
    ])
}

/// An eye in 24 moments of a sway of about three degrees.
fn swaying() -> Vec<Eye> {
    let turn = |moment: f32| {
        Quat::from_rotation_y(0.05 * (0.7 * moment).sin()) * Quat::from_rotation_x(0.04 * (1.1 * moment).cos())
    };
    (0..24)
        .map(|moment| Eye::new(moment, Camera::default().range(0.05, 40.0)).turned(turn(moment as f32).into()))
        .collect()
}

fn only(tag: &str) -> Request {
    Request::new(Outputs::NONE).target_tag(tag)
}

#[test]
fn a_sign_that_misses_every_pixel_centre_still_has_its_area() {
    on_every_backend(|perception| {
        let looks = look(perception, &sign_at(10.0), &swaying(), &only("exit").outputs(Outputs::ID));
        assert!((0.3..0.7).contains(&share(looks.iter().map(|look| look.id().contains(&1)))));
        // At 10 m a metre is 3.2 pixels.
        let area = 0.3 * 3.2 * 0.15 * 3.2;
        for sign in looks.iter().map(|look| look.target(1)) {
            assert!((sign.pixels / area - 1.0).abs() < 0.06, "{sign:?}");
            assert_eq!((sign.unoccluded, sign.rank), (1.0, Some(1)));
        }
    });
}

#[test]
fn a_signs_score_falls_smoothly_with_distance_and_further_in_smoke() {
    on_every_backend(|perception| {
        let mut scores = |world: &World| -> Vec<f32> {
            look(perception, world, &swaying(), &only("exit")).iter().map(|look| look.target(1).salience).collect()
        };
        let mut nearer = 1.0;
        for distance in [2.0, 4.0, 6.0, 8.0, 10.0, 14.0, 20.0, 30.0] {
            let mut world = sign_at(distance);
            let clear = scores(&world);
            let min = clear.iter().copied().fold(1.0, f32::min);
            let max = clear.iter().copied().fold(0.0, f32::max);
            println!("{distance} m: {min} to {max}");
            assert!(min > 0.0 && max < nearer, "every look at {distance} m scores below every look from nearer");
            assert!(max < 1.2 * min, "it flickers at {distance} m");
            let mut light = Light::default();
            light.extinction = 0.15;
            world.set_light(light).unwrap();
            assert!(scores(&world).iter().zip(clear).all(|(in_smoke, clear)| *in_smoke < clear));
            nearer = min;
        }
    });
}

#[test]
fn occlusion_is_measured_on_small_and_large_targets() {
    on_every_backend(|perception| {
        for (half, pixels) in [(0.1, 0.64), (2.0, 256.0)] {
            // At 8 m a metre is four pixels. The screen's edge hides the target's left quarter.
            let screen = block(2, [5.0, 5.0, 0.001], [-5.0 - half / 4.0, 0.0, -4.0]).as_scenery();
            let world = world_of([block(1, [half, half, 0.001], [0.0, 0.0, -8.0]).colored(RED), screen]);
            let target = look(perception, &world, &[eye()], &Request::new(Outputs::NONE).target(1)).eye(0).target(1);
            assert!(
                (target.unoccluded - 0.75).abs() < 0.02 && (target.pixels / pixels - 0.75).abs() < 0.02,
                "{target:?}"
            );
        }
    });
}

#[test]
fn a_target_across_a_panoramas_seam_counts_whole() {
    let eyes = [0.0, std::f32::consts::PI]
        .map(|turn| Eye::new(0, Camera::panoramic(128, 32, 360.0, 90.0)).turned(Quat::from_rotation_y(turn).into()));
    on_every_backend(|perception| {
        let world = world_of([ball(1, 0.5, [0.1, 0.0, -5.0]).colored(RED)]);
        let looks = look(perception, &world, &eyes, &Request::new(Outputs::NONE).target(1));
        let area = std::f32::consts::PI * (0.1_f32.asin() * 128.0 / std::f32::consts::TAU).powi(2);
        assert!(
            looks.iter().all(|look| (look.target(1).pixels / area - 1.0).abs() < 0.05),
            "{:?}",
            looks.eye(1).targets()
        );
    });
}

#[test]
fn a_target_has_a_rank_even_when_it_is_no_sighting() {
    let vivid = (1..=5).map(|id| ball(id, 0.4, [2.0 * id as f32 - 6.0, 2.0, -7.0]).colored(RED));
    let player = [
        ball(9, 0.3, [0.0, -2.0, -7.0]).colored([135; 3]),
        ball(10, 0.3, [0.0, -2.6, -7.0]).colored([135; 3]).part_of(9).tagged("player"),
    ];
    let world = world_of(vivid.chain(player).chain([backdrop(GREY, 10.0)]));
    on_every_backend(|perception| {
        let looks = look(perception, &world, &[eye()], &only("player").outputs(Outputs::SIGHTINGS).most_sightings(3));
        let sightings = ids(looks.eye(0));
        assert!(sightings.len() == 3 && !sightings.contains(&9), "{sightings:?}");
        assert_eq!(
            looks.eye(0).targets().iter().map(|target| (target.id, target.rank)).collect::<Vec<_>>(),
            [(9, Some(6))]
        );
        let plain = look(perception, &world, &[eye()], &Request::new(Outputs::SIGHTINGS).most_sightings(3));
        assert_eq!(plain.eye(0).sightings(), looks.eye(0).sightings(), "asking about targets changes no sighting");
    });
}

#[test]
fn eyes_that_cannot_see_a_target_are_skipped() {
    let eyes =
        [eye(), eye().turned([0.0, 1.0, 0.0, 0.0]), eye().at([0.0, 0.0, 50.0]), eye().in_world(1), eye().owned_by(1)];
    on_every_backend(|perception| {
        let looks = look(perception, &sign_at(5.0), &eyes, &only("exit"));
        assert_eq!(looks.skipped(), 4);
        assert_eq!(looks.iter().map(|look| look.target(1).rank).collect::<Vec<_>>(), [Some(1), None, None, None, None]);
    });
}

#[test]
fn an_unknown_target_or_a_muddled_history_is_refused() {
    let mut perception = Perception::new(cpu());
    let mut error = |eyes: &[Eye], request: Request| {
        perception.look(&sign_at(5.0), eyes, &request).err().map(|error| error.to_string())
    };
    assert!(error(&[eye()], only("exti")).unwrap().contains("did you mean `exit`"));
    assert!(error(&[eye()], Request::new(Outputs::NONE).target(77)).unwrap().contains("77"));
    assert!(error(&[eye(), eye()], only("exit").at(2.0)).unwrap().contains("eyes[1].id"));
    assert_eq!(error(&[eye()], only("exit").at(2.0)), None);
    assert!(error(&[eye()], only("exit").at(1.0)).unwrap().contains("reset"));
}

/// The time of the first look at which awareness has reached a half.
fn time_to_awareness(perception: &mut Perception, world: &World, turn: f32, looks_per_second: f64) -> f64 {
    perception.reset_world(0);
    let eye = [eye().turned(Quat::from_rotation_y(turn).into())];
    let mut times = (0..1000).map(|look| f64::from(look) / looks_per_second);
    times.find(|time| look(perception, world, &eye, &only("exit").at(*time)).eye(0).target(1).awareness >= 0.5).unwrap()
}

#[test]
fn awareness_follows_time_salience_and_gaze_and_not_the_number_of_looks() {
    on_every_backend(|perception| {
        let world = sign_at(14.0);
        let salience = look(perception, &world, &[eye()], &only("exit")).eye(0).target(1).salience;
        let [slow, fast] = [5.0, 20.0].map(|rate| time_to_awareness(perception, &world, 0.0, rate));
        let exact = 2_f64.ln() / f64::from(salience);
        assert!(
            (0.0..0.05).contains(&(fast - exact)) && (0.0..0.2).contains(&(slow - exact)),
            "{slow} and {fast} against {exact}"
        );
        for world in [2.0, 5.0, 14.0].map(sign_at) {
            let [slow, fast] = [5.0, 20.0].map(|rate| time_to_awareness(perception, &world, 0.0, rate));
            assert!((slow / fast - 1.0).abs() < 0.2, "{slow} against {fast}");
        }
        assert!(time_to_awareness(perception, &sign_at(6.0), 0.0, 20.0) < fast);
        assert!(time_to_awareness(perception, &world, 0.55, 20.0) > 1.3 * fast);
    });
}

#[test]
fn awareness_decays_out_of_sight_and_a_long_pause_earns_none() {
    let world = sign_at(3.0);
    let towards = eye();
    let away = eye().turned([0.0, 1.0, 0.0, 0.0]);
    on_every_backend(|perception| {
        let mut at = |time: f64, eye: Eye| look(perception, &world, &[eye], &only("exit").at(time)).eye(0).target(1);
        assert_eq!(at(0.0, away).awareness, 0.0);
        assert!(at(60.0, towards).awareness < 0.25, "it has only just come into view");
        assert!(at(68.0, towards).awareness > 0.99);
        let left = at(68.1, away);
        let later = at(73.1, away);
        assert!((later.awareness / left.awareness - (-1_f32).exp()).abs() < 1e-3 && later.rank.is_none());
    });
}
