use super::{Catalogue, Operation};
pub(super) struct SearchIndex;
impl Catalogue {
    pub(crate) fn search(&self, words: &str, limit: usize) -> Vec<&Operation> {
        todo!()
    }
}
