//! The same thing from both backends.

/// One value from the adapter under test, and one from the CPU path.
#[derive(Clone, Copy)]
pub struct Pair<T> {
    pub gpu: T,
    pub cpu: T,
}

/// The items of two lists, side by side. `None` stands for an item that only one list has.
pub type Matches<T> = Vec<Option<Pair<T>>>;

impl<T> Pair<T> {
    pub fn map<'a, U>(&'a self, each: impl Fn(&'a T) -> U) -> Pair<U> {
        Pair { gpu: each(&self.gpu), cpu: each(&self.cpu) }
    }

    pub fn try_map<U, E>(&self, each: impl Fn(&T) -> Result<U, E>) -> Result<Pair<U>, E> {
        Ok(Pair { gpu: each(&self.gpu)?, cpu: each(&self.cpu)? })
    }
}

impl<'a, T> Pair<&'a [T]> {
    /// Matches the items by their place.
    pub fn by_place(self) -> Matches<&'a T> {
        let at = |index: usize| Some(Pair { gpu: self.gpu.get(index)?, cpu: self.cpu.get(index)? });
        (0..self.gpu.len().max(self.cpu.len())).map(at).collect()
    }

    /// Matches the items by an id that each list has at most once.
    pub fn by_id(self, id: impl Fn(&T) -> u32) -> Matches<&'a T> {
        let with_its_twin = |cpu: &'a T| Some(Pair { gpu: self.gpu.iter().find(|gpu| id(gpu) == id(cpu))?, cpu });
        let mut matches: Matches<_> = self.cpu.iter().map(with_its_twin).collect();
        let only_on_gpu = self.gpu.len().saturating_sub(matches.iter().flatten().count());
        matches.extend(std::iter::repeat_n(None, only_on_gpu));
        matches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_one_list_has_is_not_dropped() {
        let lists = Pair { gpu: &[3, 1, 7, 8][..], cpu: &[1, 2, 3][..] };
        let on_gpu = |matches: Matches<&u32>| -> Vec<_> { matches.iter().map(|pair| Some(*(*pair)?.gpu)).collect() };
        assert_eq!(on_gpu(lists.by_place()), [Some(3), Some(1), Some(7), None]);
        assert_eq!(on_gpu(lists.by_id(|id| *id)), [Some(1), None, Some(3), None, None]);
    }
}
