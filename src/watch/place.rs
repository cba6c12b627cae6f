//! One view, with its last read and all that the user has done to it.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use super::{
    arrangement::Arrangement,
    cursor::Cursor,
    destination::Destination,
    sheet::{self, Sheet},
};
use crate::{
    error::Result,
    model::{Cluster, Needs},
    process::stdout::Style,
    render::Format,
    report::{clusters, fields::Subject},
};

#[derive(Clone)]
pub struct Reading {
    cluster: Rc<Cluster>,
    pub at: Instant,
}

pub struct Place {
    pub destination: Destination,
    pub arrangement: Arrangement,
    pub cursor: Cursor,
    pub sheet: Sheet,
    /// The last read that gave a report.
    pub reading: Option<Reading>,
    /// Why the last read gave none.
    pub failure: Option<String>,
    /// When the last read ended, however it went; `None` if one is wanted now.
    tried_at: Option<Instant>,
}

impl Place {
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            arrangement: Arrangement::default(),
            cursor: Cursor::default(),
            sheet: Sheet::default(),
            reading: None,
            failure: None,
            tried_at: None,
        }
    }

    pub fn needs(&self) -> Needs {
        self.destination.view.needs().or_all(self.destination.all)
    }

    /// The pause starts when a read ends, so a slow controller is asked less often.
    pub fn due_at(&self, interval: Duration) -> Option<Instant> {
        self.tried_at.map(|time| time + interval)
    }

    pub fn reload(&mut self) {
        self.tried_at = None;
    }

    /// If the read gives no report, the one before stays.
    pub fn receive(&mut self, read: Result<Cluster>, style: Style) {
        let now = Instant::now();
        self.tried_at = Some(now);
        match read.and_then(|cluster| Ok((self.sheet_of(&cluster, style)?, cluster))) {
            Ok((sheet, cluster)) => {
                self.reading = Some(Reading { cluster: Rc::new(cluster), at: now });
                (self.sheet, self.failure) = (sheet, None);
            }
            Err(error) => {
                self.failure = Some(error.to_string());
                if self.reading.is_none() {
                    self.lay_out(style);
                }
            }
        }
    }

    /// Takes over the read of a place that needs the same records.
    pub fn share(&mut self, reading: Reading) {
        self.tried_at = Some(reading.at);
        (self.reading, self.failure) = (Some(reading), None);
    }

    /// Frees the records of a view that is left.
    pub fn unload(&mut self) {
        (self.reading, self.failure, self.tried_at) = (None, None, None);
        self.sheet = Sheet::default();
    }

    pub fn lay_out(&mut self, style: Style) {
        let message = |text: &str| Sheet::of_message(text, style).unwrap_or_default();
        self.sheet = match &self.reading {
            Some(reading) => self
                .sheet_of(&reading.cluster, style)
                .unwrap_or_else(|error| message(&error.to_string())),
            None => message(self.failure.as_deref().unwrap_or_default()),
        };
    }

    /// What one of the sheet's rows is about.
    pub fn subject(&self, row: usize) -> Option<Subject> {
        let report = self.destination.view.report(&self.reading.as_ref()?.cluster).ok()?;
        let table = match self.destination.format {
            Format::BareTable => report.main_table.as_ref()?,
            _ => sheet::first_table(&report)?.1,
        };
        Some(self.arrangement.apply(table).rows.subject(row))
    }

    fn sheet_of(&self, cluster: &Cluster, style: Style) -> Result<Sheet> {
        let Destination { view, format, .. } = &self.destination;
        let report = clusters::of_one(&**view, cluster)?;
        Ok(Sheet::of_report(report, &cluster.warnings, *format, &self.arrangement, style)?)
    }
}
