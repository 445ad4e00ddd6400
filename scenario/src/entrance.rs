//! When the things of a spawn come into the world, if not at the start.

use mindseye_types::{Invalid, Stream, check};

#[derive(Clone, Debug)]
pub struct Entrance {
    /// The times at which equal shares of them begin to come.
    timetable: Vec<f64>,
    /// How many come in a second, on average. Without it a share comes at once.
    rate: Option<f64>,
    pub event: Option<u16>,
}

impl Entrance {
    /// `None` for a spawn that has neither key.
    pub fn new(rate: Option<f64>, timetable: Option<&[f64]>, event: Option<u16>) -> Result<Option<Self>, Invalid> {
        if rate.is_none() && timetable.is_none() {
            check::that(event.is_none(), "event", "applies only to a spawn with a `rate` or a `timetable`")?;
            return Ok(None);
        }
        check::between("rate", rate.unwrap_or(1.0), 1e-6, 1e9)?;
        let timetable = timetable.unwrap_or(&[0.0]);
        check::that(!timetable.is_empty(), "timetable", "must have at least one time")?;
        timetable.iter().try_for_each(|time| check::between("timetable", *time, 0.0, 1e9))?;
        check::that(timetable.is_sorted(), "timetable", "must be in the order of time")?;
        Ok(Some(Self { timetable: timetable.into(), rate, event }))
    }

    /// When each of `count` things is due. Those of a `group` come together, and groups arrive as a Poisson process.
    pub fn times(&self, count: usize, group: usize, random: &mut Stream) -> Vec<f64> {
        let groups = count.div_ceil(group);
        let mut times = Vec::with_capacity(groups * group);
        for (index, start) in self.timetable.iter().enumerate() {
            let mut time = *start;
            for _ in 0..share(groups, index, self.timetable.len()) {
                if let Some(rate) = self.rate {
                    time -= f64::from(1.0 - random.unit()).ln() * group as f64 / rate;
                }
                times.extend(std::iter::repeat_n(time, group));
            }
        }
        times.truncate(count);
        times
    }
}

/// One of some `parts` that add up to `whole`. The first ones take what is left over.
pub fn share(whole: usize, index: usize, parts: usize) -> usize {
    whole / parts + usize::from(index < whole % parts)
}
