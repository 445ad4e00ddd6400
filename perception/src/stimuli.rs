//! Senses other than sight: stimuli and the receptors that they reach (Popovici et al., 5.1.1 and 5.1.2).

use crate::cpu::hits::Span;
use crate::cpu::intersect::Placed;
use crate::cpu::mesh::Traversal;
use crate::scene::{self, Scene};
use fearless_simd::{Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;
use glam::{Mat3A, Vec2, Vec3A, Vec3Swizzles};
use mindseye_shaders::lanes::{Floats, Vectors};
use mindseye_shaders::vision::HIDDEN;
use mindseye_shaders::{Device, DeviceExt};
use mindseye_types::{Invalid, check};
use mindseye_world::{Area, Disc, Grid, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// What a stimulus is made of. A receptor takes only its own type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StimulusType(pub u32);

impl StimulusType {
    /// Sound. Each wall in the way lets a quarter of it through, unless [`Stimuli::set_muffling`] says otherwise.
    pub const HEARING: Self = Self(0);
}

/// Something that an entity gives off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stimulus {
    /// Its type.
    pub kind: StimulusType,
    /// The entity that it came from.
    pub source: u32,
    /// The world that it is in.
    pub world: u32,
    /// Where it was given off.
    pub position: [f32; 3],
    /// Its strength when fresh.
    pub intensity: f32,
    /// The seconds in which it fades, evenly, to nothing.
    pub lifetime: f32,
    /// The radius of the sphere that it fills.
    pub aura: f32,
}

impl Stimulus {
    /// A stimulus in world 0, of intensity 1, that lasts a second.
    pub fn new(kind: StimulusType, source: u32, position: [f32; 3], aura: f32) -> Self {
        Self { kind, source, world: 0, position, intensity: 1.0, lifetime: 1.0, aura }
    }
}

/// An ear, a nose or the like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Receptor {
    /// The type that it takes.
    pub kind: StimulusType,
    /// It ignores this entity's stimuli.
    pub owner: Option<u32>,
    /// The world that it is in.
    pub world: u32,
    /// Where it is.
    pub position: [f32; 3],
    /// The radius of the sphere in which it senses.
    pub nimbus: f32,
    /// It reports only links that are stronger than this.
    pub threshold: f32,
}

impl Receptor {
    /// A receptor in world 0 that reports every link.
    pub fn new(kind: StimulusType, position: [f32; 3], nimbus: f32) -> Self {
        Self { kind, owner: None, world: 0, position, nimbus, threshold: 0.0 }
    }

    fn validate(&self) -> Result<(), Invalid> {
        check::finite("position", &self.position)?;
        check::not_negative("nimbus", self.nimbus)?;
        check::not_negative("threshold", self.threshold)
    }
}

/// A stimulus that reaches a receptor. A receptor's links add up to the paper's excitability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The entity that the stimulus came from.
    pub source: u32,
    /// Where it was given off.
    pub position: [f32; 3],
    /// What is left of its intensity, after time and walls.
    pub strength: f32,
    /// The walls on the straight line; 0 for a type that walls do not muffle.
    pub walls: u32,
}

/// The stimuli that have not yet faded. They are found on the CPU, whatever the device.
pub struct Stimuli {
    device: Device,
    /// Each with the time at which it was given off.
    live: Vec<(Stimulus, f64)>,
    through_a_wall: FxHashMap<StimulusType, f32>,
    grid: Grid,
    walls: Scene,
}

impl Stimuli {
    /// No stimuli yet.
    pub fn new(device: &Device) -> Self {
        let through_a_wall = [(StimulusType::HEARING, 0.25)].into_iter().collect();
        Self {
            device: device.clone(),
            live: Vec::new(),
            through_a_wall,
            grid: Grid::default(),
            walls: Scene::default(),
        }
    }

    /// Sets the share of a type that passes one wall: an entity that is scenery or glass. At 1, walls are ignored.
    pub fn set_muffling(&mut self, kind: StimulusType, share_that_passes: f32) -> Result<(), Invalid> {
        check::between("share_that_passes", share_that_passes, 0.0, 1.0)?;
        self.through_a_wall.insert(kind, share_that_passes);
        Ok(())
    }

    /// Gives off a stimulus at a time, in seconds.
    pub fn emit(&mut self, stimulus: Stimulus, time: f64) -> Result<(), Invalid> {
        check::that(time.is_finite(), "time", "must be finite")?;
        check::finite("position", &stimulus.position)?;
        check::not_negative("intensity", stimulus.intensity)?;
        check::positive("lifetime", &[stimulus.lifetime])?;
        check::not_negative("aura", stimulus.aura)?;
        self.live.push((stimulus, time));
        Ok(())
    }

    /// Forgets the stimuli of one world.
    pub fn reset_world(&mut self, world: u32) {
        self.live.retain(|(stimulus, _)| stimulus.world != world);
    }

    /// Each receptor's links at a time, the strongest first. Stimuli that have faded by then are forgotten.
    pub fn sense(&mut self, world: &World, receptors: &[Receptor], time: f64) -> Result<Vec<Vec<Link>>, Invalid> {
        check::that(time.is_finite(), "time", "must be finite")?;
        for (index, receptor) in receptors.iter().enumerate() {
            receptor.validate().map_err(|error| error.within(format_args!("receptors[{index}]")))?;
        }
        let field = StimulusField::new(self, world, time)?;
        let links = |receptor| field.links(receptor, |_| true);
        Ok(field.stimuli.device.install(|| receptors.par_iter().map(links).collect()))
    }

    fn count_walls(&self, receptor: &Receptor, source: u32, there: Vec3A, traversal: &mut Traversal) -> u32 {
        dispatch!(self.device.simd(), simd => walls_between(simd, &self.walls, receptor, source, there, traversal))
    }
}

/// The stimuli at one time, ready to be sensed by one receptor after another.
pub struct StimulusField<'a> {
    stimuli: &'a Stimuli,
    time: f64,
}

impl<'a> StimulusField<'a> {
    /// Stimuli that have faded by then are forgotten.
    pub fn new(stimuli: &'a mut Stimuli, world: &World, time: f64) -> Result<Self, Invalid> {
        stimuli.live.retain(|(stimulus, since)| time - since < f64::from(stimulus.lifetime));
        let disc = |(stimulus, _): &(Stimulus, f64)| Disc {
            centre: Vec3A::from(stimulus.position).xz(),
            radius: stimulus.aura,
            world: stimulus.world,
        };
        stimuli.grid.rebuild(&stimuli.live.iter().map(disc).collect::<Vec<_>>());
        stimuli.walls.update(&stimuli.device, world, |role| role.scenery || role.glass)?;
        Ok(Self { stimuli, time })
    }

    /// A receptor's links from the sources that `accept` takes, the strongest first.
    pub fn links(&self, receptor: &Receptor, accept: impl Fn(u32) -> bool) -> Vec<Link> {
        let Self { stimuli, time } = *self;
        let traversal = &mut Traversal::default();
        let here = Vec3A::from(receptor.position);
        let mut links = Vec::new();
        let through_a_wall = stimuli.through_a_wall.get(&receptor.kind).copied().unwrap_or(1.0);
        stimuli.grid.near(receptor.world, here.xz(), receptor.nimbus, |index| {
            let (Stimulus { kind, source, position, intensity, lifetime, aura, .. }, since) = stimuli.live[index];
            let is_for_it = kind == receptor.kind && receptor.owner != Some(source) && since <= time;
            let overlaps = here.distance(position.into()) <= aura + receptor.nimbus;
            let faded = intensity * (1.0 - (time - since) as f32 / lifetime);
            if is_for_it && overlaps && faded > receptor.threshold && accept(source) {
                let walls = if through_a_wall < 1.0 {
                    stimuli.count_walls(receptor, source, position.into(), traversal)
                } else {
                    0
                };
                links.push(Link { source, position, strength: faded * through_a_wall.powi(walls as i32), walls });
            }
        });
        links.retain(|link| link.strength > receptor.threshold);
        links.sort_by(|a, b| b.strength.total_cmp(&a.strength).then(a.source.cmp(&b.source)));
        links
    }
}

/// A mesh counts once, however many of its triangles are in the way.
#[simd]
fn walls_between<S: Simd>(
    simd: S,
    walls: &Scene,
    receptor: &Receptor,
    source: u32,
    there: Vec3A,
    traversal: &mut Traversal,
) -> u32 {
    // The ends are left out, so that the floor does not muffle a footstep on it.
    const WITHIN: std::ops::Range<f32> = 0.001..0.999;
    let here = Vec3A::from(receptor.position);
    let min = here.min(there);
    let max = here.max(there);
    let mut in_the_way = Vec::new();
    let area = || Area { min: min.xz(), max: max.xz(), pivot: Vec2::ZERO, cuts: [] };
    walls.index.spans(receptor.world, area, |span| {
        let records = span.map(|slot| walls.placed(walls.index.order[slot as usize] as usize));
        in_the_way.extend(records.filter(|record| {
            let (centre, half) = scene::bounds(record, Mat3A::IDENTITY, Vec3A::ZERO);
            let is_an_end = record.whole == source || Some(record.whole) == receptor.owner;
            let is_hidden = record.flags & HIDDEN != 0;
            !is_an_end && !is_hidden && (centre - half).cmple(max).all() && (centre + half).cmpge(min).all()
        }));
    });
    let ray = Vectors::splat(simd, there - here);
    let span = Span::new(simd, WITHIN.start, Floats::splat(simd, WITHIN.end));
    let mut count = 0;
    for record in &in_the_way {
        let placed = Placed::new(record, here, &Mat3A::IDENTITY);
        let depth = placed.intersect(simd, walls, ray, &span, traversal).depth[0];
        count += u32::from(WITHIN.contains(&depth));
    }
    count
}
