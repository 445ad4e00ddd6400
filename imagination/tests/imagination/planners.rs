//! Searching for plans.

use crate::*;

fn question(image: MentalImage, method: Method, playouts: usize, seed: u64) -> Question {
    let mut search = Search::new(playouts, 12);
    search.method = method;
    search.shortest = 2;
    Question::new(image, Goal::reach(1.2), Timing::new(1.0 / 30.0, 15), search, seed)
}

fn prize_at(position: [f32; 3]) -> MentalImage {
    image([Thing::new(3, BALL, Model::Drift).at(position).sought()])
}

fn ask(backend: Backend, questions: Vec<Question>) -> Vec<Answer> {
    let count = questions.len();
    let answers = Imagination::new(&device(backend, SimdLimit::Best, 2)).ask(questions).unwrap().wait().unwrap();
    assert_eq!(answers.len(), count);
    answers
}

#[test]
fn a_plan_works_as_it_was_imagined_after_what_is_committed() {
    for (backend, method) in [(Backend::Gpu, Method::CrossEntropy), (Backend::Cpu, Method::Random)] {
        let images = [prize_at([4.0, 0.5, 2.0]), crate_ahead()];
        let mut questions = images.clone().map(|image| question(image, method, 1000, 5));
        for question in &mut questions {
            question.current = vec![RUN(), RUN()];
            question.committed = 1;
        }
        for (answer, image) in ask(backend, questions.into()).into_iter().zip(images) {
            let replay = play(image, 1.2, &[[&[RUN()], &answer.actions[..]].concat()]).traced(15).unwrap();
            assert_eq!(answer.outcome.as_ref().unwrap().reached, Some(3));
            assert_eq!(IMAGINATIONS[1].physics(&[replay]).unwrap(), [[answer.outcome.unwrap()]]);
        }
    }
}

#[test]
fn with_the_goal_out_of_reach_the_papers_agent_rests_and_ours_closes_in() {
    let questions =
        [Method::Random, Method::CrossEntropy].map(|method| question(prize_at([0.0, 0.5, -100.0]), method, 400, 1));
    let answers = ask(Backend::Cpu, questions.into());
    assert!(answers[0].actions.is_empty() && answers[0].outcome.is_none());
    // Six seconds of running cover 48 m at most.
    assert!((52.0..62.0).contains(&answers[1].outcome.as_ref().unwrap().closest), "{:?}", answers[1].outcome);
}

#[test]
fn cross_entropy_beats_random_sequences_and_gains_from_a_warm_start() {
    let search = |method, last: &[Answer]| {
        let start = |index: usize| {
            let mut question = question(prize_at([-22.0, 0.5, -22.0]), method, 40, (index + last.len()) as u64);
            question.current = last.get(index).map_or(Vec::new(), |answer| answer.actions.clone());
            question
        };
        ask(Backend::Cpu, (0..60).map(start).collect())
    };
    let cold = search(Method::CrossEntropy, &[]);
    let successes = |answers: &[Answer]| {
        answers.iter().flat_map(|answer| &answer.outcome).filter(|outcome| outcome.verdict == Verdict::Met).count()
    };
    let random = successes(&search(Method::Random, &[]));
    let warm = successes(&search(Method::CrossEntropy, &cold));
    let cold = successes(&cold);
    assert!(random + 10 < cold && cold + 10 < warm, "{random}, {cold}, {warm}");
}

#[test]
fn an_answer_is_the_same_in_any_batch() {
    let questions: Vec<Question> =
        (0..5).map(|n| question(prize_at([n as f32 * 3.0, 0.5, 9.0]), Method::CrossEntropy, 50 + n, 7)).collect();
    let alone: Vec<Answer> = questions.iter().flat_map(|one| ask(Backend::Cpu, vec![one.clone()])).collect();
    assert!(alone.iter().all(|answer| !answer.actions.is_empty()));
    assert_eq!(ask(Backend::Cpu, questions), alone);
}

#[test]
fn a_plan_is_overtaken_when_the_actor_or_its_prize_is_not_where_it_was_expected() {
    let mut question = question(prize_at([0.0, 0.5, -12.0]), Method::CrossEntropy, 100, 1);
    question.current = vec![RUN(); 3];
    question.committed = 1;
    let answer = ask(Backend::Cpu, vec![question]).remove(0);
    let overtaken = |actor_z: f32, prize_x: Option<f32>| {
        let mut now = prize_x.map_or(image([]), |x| prize_at([x, 0.5, -12.0]));
        now.things[1].position[2] = actor_z;
        answer.is_overtaken_by(&now, 1.0)
    };
    assert!(!overtaken(-4.0, Some(0.9)));
    assert!(overtaken(-4.0, Some(1.1)), "the prize has strayed");
    assert!(overtaken(-2.9, Some(0.0)), "the actor is behind");
    assert!(overtaken(-4.0, None), "the prize is gone");
}

#[test]
fn the_baseline_turns_to_the_nearest_thing_and_jumps_for_one_overhead() {
    let first = |position| ask(Backend::Cpu, vec![question(prize_at(position), Method::Direct, 1, 1)])[0].actions[0];
    assert_eq!(first([-9.0, 0.5, 0.0]), Action::new(true, Turn::Left, false));
    assert_eq!(first([0.0, 2.5, -20.0]), RUN());
    assert_eq!(first([0.0, 2.5, -4.0]), Action::new(true, Turn::Straight, true));
}
