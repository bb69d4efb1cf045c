//! Which parts of an outcome can hold a secret.
//!
//! The patterns have no `..`, so a field that is added to a type cannot be forgotten here. Paths, tags and the names of
//! headers are left alone: hiding a word in them would break what refers to them.

use super::{
    CaseOutcome, CheckOutcome, Diagnosis, Evidence, RequestRecord, ResponseRecord, RunOutcome, StepError, StepOutcome,
    ToolUse, Turn,
};
use crate::secret::{Redact, Redactor};

macro_rules! redact {
    ($type:ident: hide [$($hidden:ident)*] keep [$($kept:ident)*]) => {
        impl Redact for $type {
            fn hide_secrets(&mut self, redactor: &Redactor) {
                let Self { $($hidden,)* $($kept: _,)* } = self;
                if redactor.knows_any() {
                    $($hidden.hide_secrets(redactor);)*
                }
            }
        }
    };
}

// A packed case is a plain pass, and was redacted when it ended.
redact!(RunOutcome:
    hide [base_url incomplete warnings cases]
    keep [run kind started duration_ms lang planner interrupted shard model packed]);
redact!(CaseOutcome:
    hide [name task reason uncovered background skipped stopped error steps left_behind warnings diagnosis explanation]
    keep [file line position tags verdict flaky read_by history trials duration_ms]);
redact!(StepOutcome:
    hide [name tool unmet_when error request response checks tolerated trace_ids turn]
    keep [service role flow line skipped success http_status attempts requests started_ms duration_ms]);
redact!(RequestRecord: hide [url headers body curl] keep [method]);
redact!(ResponseRecord: hide [headers body] keep [truncated bytes]);
redact!(StepError: hide [message] keep [kind retryable]);
redact!(CheckOutcome: hide [check clause expected actual note near_miss] keep [basis automatic passed absent line]);
redact!(Diagnosis: hide [summary evidence notes cause] keep [category by_model]);
redact!(Evidence: hide [source text] keep [line]);
redact!(Turn: hide [input response tool_calls] keep []);
redact!(ToolUse: hide [name arguments] keep []);
