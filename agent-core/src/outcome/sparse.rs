//! A case without the fields that are empty, which are over half of a passing one. It reads back as the same case.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Attempt, CaseOutcome, CheckOutcome, RequestRecord, ResponseRecord, StepOutcome};

struct Sparse<'a, T>(&'a T);

pub(crate) fn case<S: Serializer>(case: &CaseOutcome, serializer: S) -> Result<S::Ok, S::Error> {
    Sparse(case).serialize(serializer)
}

/// The pattern has no `..`, so a field that is added to the type cannot be forgotten here.
macro_rules! sparse {
    ($type:ident: values [$($value:ident)*] options [$($option:ident)*] parts [$($part:ident)*]) => {
        impl Serialize for Sparse<'_, $type> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $type { $($value,)* $($option,)* $($part,)* } = self.0;
                let mut map = serializer.serialize_map(None)?;
                $(if !is_default($value) {
                    map.serialize_entry(stringify!($value), $value)?;
                })*
                $(if $option.is_some() {
                    map.serialize_entry(stringify!($option), $option)?;
                })*
                $(map.serialize_entry(stringify!($part), &Sparse($part))?;)*
                map.end()
            }
        }

        impl Serialize for Sparse<'_, Vec<$type>> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.iter().map(Sparse))
            }
        }
    };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

sparse!(CaseOutcome:
    values [name position tags verdict reason flaky uncovered background left_behind warnings duration_ms]
    options [task file line read_by skipped stopped error diagnosis explanation history trials]
    parts [steps]);
sparse!(StepOutcome:
    values [name tool role skipped success requests tolerated trace_ids started_ms duration_ms]
    options [service flow line unmet_when http_status error turn]
    parts [request response attempts checks]);
sparse!(RequestRecord: values [method url headers] options [body curl] parts []);
sparse!(ResponseRecord: values [headers truncated bytes] options [body] parts []);
sparse!(Attempt: values [duration_ms] options [http_status error] parts []);
sparse!(CheckOutcome:
    values [check basis automatic expected actual absent]
    options [clause passed note near_miss line]
    parts []);
