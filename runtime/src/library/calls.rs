//! From a call to its actions.

use super::{Checkout, Library};
use crate::action::Action;
use crate::event::Call;
use crate::shell::TooLarge;

impl Library {
    pub(super) fn actions(&self, call: &Call, _: &Checkout) -> Result<Vec<Action>, TooLarge> {
        call.actions(self.places.as_ref().map(|places| places.home.as_path()))
    }

    pub(super) fn coming_actions(&mut self, call: &Call, here: &Checkout) -> Result<Vec<Action>, TooLarge> {
        self.actions(call, here)
    }
}
