//! Instincts, desires, plan trees and feelings, as an author writes them.

use crate::{device, edited, run, start};
use mindseye::{Backend, Simulation};

/// A person with id 1 who walks at 1 m/s and knows all, and things with ids from 2 at (x, z).
pub fn stage(mind: &str, things: &[(&str, f32, f32)]) -> String {
    let kind = |name: &str| format!("[kinds.{name}]\nshape = 'sphere'\nradius = 0.1\nsolid = false\n");
    let spawn =
        |(kind, x, z): &(&str, f32, f32)| format!("[[spawn]]\nkind = '{kind}'\nposition = [{x:?}, 0.3, {z:?}]\n");
    let kinds = ["key", "coat", "door", "food", "fire"].map(kind).concat();
    let spawns: String = [("person", 0.0, 0.0)].iter().chain(things).map(spawn).collect();
    let person = "[kinds.person]\nshape = 'sphere'\nradius = 0.3\nwalker.speed = 1\nknows_all = true";
    format!("seconds = 1\n{kinds}{person}\n{mind}\n{spawns}")
}

fn begin(mind: &str, things: &[(&str, f32, f32)]) -> Simulation {
    start(&stage(mind, things), &[], &device(Backend::Cpu, 1), 1)
}

/// The events of the next so many seconds, each with the second in which it happened.
pub fn story(simulation: &mut Simulation, seconds: u32) -> String {
    let mut events = Vec::new();
    for _ in 0..10 * seconds {
        simulation.tick().unwrap();
        events.extend(simulation.events().map(|event| format!("{}@{}", event.name, simulation.time().floor())));
    }
    events.join(" ")
}

fn visit(what: &str) -> String {
    format!("{{ sequence = [{{ do = 'find', what = '{what}' }}, {{ do = 'go_to', within = 0.5, event = '{what}' }}] }}")
}

fn fetch(what: &str) -> String {
    format!("{{ sequence = [{}, {{ do = 'take', event = 'take' }}] }}", visit(what))
}

/// A need that runs `goals` once.
fn errand(goals: &str) -> String {
    format!("needs.errand = {{ intensity = 1, goals = [{goals}, {{ do = 'die', event = 'end' }}] }}")
}

/// Popovici et al., 5.2.
#[test]
fn opposed_actions_go_by_priority_and_a_lapsed_child_of_all_starts_again() {
    let room = [("key", -4.0, 0.0), ("coat", 5.5, 0.0), ("door", 0.0, -1.0)];
    let mut simulation =
        begin(&errand(&format!("{{ all = [{}, {}] }}, {}", fetch("key"), fetch("coat"), visit("door"))), &room);
    assert_eq!(story(&mut simulation, 1), "");
    assert!(simulation.agent(1).unwrap().explain().unwrap().to_string().contains("go_to coat 3 (suspended)"));
    // The three legs are 3.5, 8.5 and 4.6 m.
    assert_eq!(story(&mut simulation, 25), "key@3 take@3 coat@12 take@12 door@16 end@16");

    // With the door inside ALL, the paper lists this among the possible orders: A1, A2, A1, A3, A1.
    let mut simulation =
        begin(&errand(&format!("{{ all = [{}, {}, {}] }}", fetch("key"), fetch("coat"), visit("door"))), &room);
    let order: Vec<String> =
        story(&mut simulation, 40).split(' ').map(|event| event.split('@').next().unwrap().into()).collect();
    assert_eq!(order.join(" "), "door key take door coat take door end");
}

#[test]
fn a_sequence_of_places_is_a_tour() {
    let tour =
        format!("{{ do = 'go_to', at = [3, 0], within = 0.5, event = 'corner' }}, {}, {}", visit("key"), visit("coat"));
    assert_eq!(
        story(&mut begin(&errand(&tour), &[("key", -2.0, 0.0), ("coat", 2.0, 0.0)]), 12),
        "corner@2 key@6 coat@9 end@9"
    );
}

#[test]
fn similar_actions_run_together() {
    let mut simulation = begin(
        &errand(&format!("{{ all = [{}, {}] }}", fetch("key"), fetch("coat"))),
        &[("key", -2.0, -9.0), ("coat", 2.0, -9.0)],
    );
    run(&mut simulation, 3.0);
    let person = simulation.agent(1).unwrap();
    assert!(person.position()[0].abs() < 0.01 && person.position()[2] < -2.9);
    let explanation = person.explain().unwrap().to_string();
    assert!(explanation.contains("go_to key 2") && !explanation.contains("suspended"), "{explanation}");
    assert_eq!(story(&mut simulation, 20).matches("take").count(), 2);
}

/// Section 5.1.5. To consume what one does not carry fails at once.
#[test]
fn a_failure_ends_all_and_seq_but_not_first_of() {
    let fails = "{ do = 'consume', what = 'food' }";
    let waits = "{ do = 'wait', seconds = 2, event = 'waited' }";
    for (group, expected) in [
        (format!("first_of = [{fails}, {waits}, {{ do = 'wait', seconds = 3, event = 'late' }}]"), "waited@2 end@2"),
        (format!("first_of = [{fails}, {fails}]"), ""),
        (format!("all = [{waits}, {fails}]"), ""),
        (format!("sequence = [{fails}, {waits}]"), ""),
        (format!("all = [{waits}, {waits}]"), "waited@2 waited@2 end@2"),
        (format!("sequence = [{waits}, {waits}]"), "waited@2 waited@4 end@4"),
    ] {
        assert_eq!(story(&mut begin(&errand(&format!("{{ {group} }}")), &[]), 6), expected, "{group}");
    }
}

/// Irvine, figure 13.
#[test]
fn an_instinct_pre_empts_everything_and_hands_back_with_the_target() {
    let instinct = "instincts.escape = { when = 'near(fire, 2)', until = 'not near(fire, 5)', event = 'flee', goals = [
        { do = 'find', what = 'fire' }, { do = 'go_to', at = [-3, 1] }, { do = 'wait', seconds = 99 }] }";
    let things = [("food", 4.0, 0.0), ("food", -4.5, 1.0), ("fire", 3.0, 0.0)];
    let mut simulation = begin(&format!("{}\n{instinct}", errand(&visit("food"))), &things);
    assert_eq!(story(&mut simulation, 2), "flee@1");
    assert_eq!(simulation.agent(1).unwrap().motive(), Some("escape"));
    run(&mut simulation, 3.0);
    let person = simulation.agent(1).unwrap();
    assert!(person.position()[0] < -0.5, "the other food is now the nearer");
    assert_eq!((person.motive(), person.target()), (Some("errand"), Some(2)));
}

const EATER: &str = "
needs.hunger = { intensity = 0.45, rate = 0.02 }
desires.eat = { when = 'hunger > 0.5', until = 'hunger < 0.5', priority = 1 }
plans.snack = { requires = 'have(key)', achieves = 'hunger < 0.1', goals = [{ do = 'wait', seconds = 0, event = 'snack' }] }
plans.nibble = { achieves = 'hunger < 0.8', goals = [{ do = 'wait', seconds = 0, event = 'nibble' }] }
plans.eat = { requires = 'have(food) and at(0, 4)', achieves = 'hunger < 0.1', goals = [{ do = 'consume', what = 'food', changes = { hunger = -1 }, event = 'eat' }] }
plans.sit = { achieves = 'at(0, 4)', goals = [{ do = 'go_to', at = [0, 4], event = 'sit' }] }
plans.pick_up = { requires = 'see(food)', achieves = 'have(food)', goals = [{ do = 'find', what = 'food' }, { do = 'go_to' }, { do = 'take', event = 'take' }] }
";

/// Irvine, figures 15 and 16. No plan gets a key, and a nibble is not enough.
#[test]
fn a_desire_chains_plans_backwards_from_its_target_state() {
    let mut simulation = begin(EATER, &[("food", 4.0, 0.0)]);
    assert_eq!(story(&mut simulation, 20), "take@5 sit@9 eat@9");
    assert_eq!(simulation.agent(1).unwrap().motive(), None);
    let mut hopeless = begin(EATER, &[]);
    assert_eq!(story(&mut hopeless, 5), "");
    assert!(
        hopeless.agent(1).unwrap().explain().unwrap().to_string().contains("eat: no plan can bring about hunger < 0.5")
    );
}

#[test]
fn desires_compete_with_needs_and_a_need_can_be_set_from_outside() {
    let eater = edited(EATER, "priority = 1", "priority = 0.7");
    let rest = "needs.rest = { intensity = 0.9, goals = [{ do = 'wait', seconds = 99 }] }";
    let mut simulation = begin(&(eater + rest), &[("food", 4.0, 0.0)]);
    assert_eq!(story(&mut simulation, 10), "");
    simulation.set_need(1, "rest", 0.6).unwrap();
    assert_eq!(story(&mut simulation, 10), "take@13 sit@17 eat@17");
    assert!(simulation.set_need(1, "rset", 0.6).unwrap_err().to_string().contains("did you mean `rest`"));
}

#[test]
fn commitment_keeps_an_agent_from_flipping_between_two_goals() {
    let switches = |commitment: f32| {
        // Serving either need lowers it a little.
        let need = "{ intensity = 0.5, rate = 0.05, goals = [{ do = 'wait', seconds = 0, satisfies = 0.01 }] }";
        let mut simulation =
            begin(&format!("mind.commitment = {commitment:?}\nneeds.a = {need}\nneeds.b = {need}"), &[]);
        let mut motives = Vec::new();
        for _ in 0..200 {
            simulation.tick().unwrap();
            motives.push(simulation.agent(1).unwrap().motive() == Some("a"));
        }
        motives.array_windows().filter(|[a, b]| a != b).count()
    };
    // Their difference moves by 0.01 a tick, and must cross a band of twice the commitment.
    assert!(switches(0.0) > 90 && (4..=5).contains(&switches(0.2)), "{} and {}", switches(0.0), switches(0.2));
}

#[test]
fn a_cognitive_map_follows_its_update_rule_biases_needs_and_eyes_and_starts_actions() {
    let mind = "eyes = {}
needs.calm = { intensity = 0.4, goals = [{ do = 'wait', seconds = 99 }] }
concepts.danger = { input = 'near(fire, 5)' }
concepts.fear = { from = { danger = 0.5, fear = 0.5 }, needs = { calm = 0.5 }, focus = { motion = 2 } }
concepts.unease = { input = -1, from = { fear = 2 }, squash = 'sigmoid' }
concepts.panic = { from = { fear = 1 }, threshold = 0.8, goals = [{ do = 'wait', seconds = 0, event = 'scream' }] }";
    let mut simulation = begin(mind, &[("fire", 3.0, 0.0)]);
    let mut before = 0.0_f32;
    for (tick, fear) in [0.0, 0.5, 0.75, 0.875, 0.9375].into_iter().enumerate() {
        simulation.tick().unwrap();
        let person = simulation.agent(1).unwrap();
        assert_eq!((person.level("fear"), person.eye().unwrap().focus.motion), (Some(fear), 1.0 + 2.0 * fear));
        assert!((person.level("unease").unwrap() - 1.0 / (1.0 + (1.0 - 2.0 * before).exp())).abs() < 1e-6);
        assert!(person.explain().unwrap().to_string().contains(&format!(" = {:.3}\n", 0.4 * (1.0 + 0.5 * fear))));
        assert_eq!(simulation.events().count(), usize::from(tick == 4), "panic passes 0.8 a tick after fear does");
        before = fear;
    }
}

/// Vieira et al., 4.5: a size between 1 and 2 gives a score between 0 and 1.
#[test]
fn relevance_can_be_graded_and_hearing_conveys_only_what_it_can() {
    let score_of = |conveys: &str| {
        let mind = "ears = {}\nneeds.safety = { intensity = 0.5, relevance = [{ of = 'fire', score = 'size - 1' }] }";
        let toml = edited(&stage(mind, &[("fire", 3.0, 0.0)]), "knows_all = true", "");
        let toml = edited(&toml, "[kinds.fire]", "[kinds.fire]\nattributes.size = 1.25\nsound = {}");
        let mut simulation =
            start(&format!("{toml}[hearing]\nconveys = [{conveys}]"), &[], &device(Backend::Cpu, 1), 1);
        simulation.tick().unwrap();
        simulation.agent(1).unwrap().explain().unwrap().to_string()
    };
    assert!(score_of("'size'").contains("safety: 0.500 × (1 + 0.25 / (1 + ln(1 + 3.00))) = 0.552"));
    let sizeless = score_of("");
    assert!(sizeless.contains("safety: 0.500 × (1) = 0.500"));
    assert!(sizeless.contains("fire 2 at (3.0, 0.3, 0.0), 3.0 m away, heard"));
}

/// A U of three walls opens towards the person, with the food behind it.
#[test]
fn a_route_goes_round_remembered_obstacles() {
    let walls = [(0, -6, 0), (-3, -3, 90), (3, -3, 90)]
        .map(|(x, z, turn)| format!("[[spawn]]\nkind = 'wall'\nposition = [{x}, 1, {z}]\nheading_degrees = {turn}\n"));
    let walls = format!("[kinds.wall]\nshape = 'box'\nhalf_extents = [3, 1, 0.1]\nscenery = true\n{}", walls.concat());
    let with = |knowledge: &str| {
        let mind = format!("mind = {{ obstacles = 'wall', knows = '{knowledge}' }}\n{}", errand(&visit("food")));
        let toml = edited(&stage(&mind, &[("food", 0.0, -9.0)]), "[0.0, 0.3, 0.0]", "[0, 0.3, 2]") + &walls;
        story(&mut start(&toml, &[], &device(Backend::Cpu, 1), 1), 30)
    };
    // By the corners at (3.55, 0.45) and (3.55, −6.55), less the last half metre, the way is 14.7 m.
    assert_eq!(with("wall"), "food@14 end@14");
    // Not knowing them, it walks 7.6 m into the U and is held up for a second. The way from there is 17.5 m.
    assert_eq!(with("false"), "food@26 end@26");
}
