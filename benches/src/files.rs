//! What `bench --out` writes.

use crate::study::Study;
use crate::{plot, tables};
use mindseye::Error;
use mindseye_reports::Folder;
use std::io::Write;

impl Study {
    /// What [`write`](Self::write) writes.
    pub const FILES: [&str; 4] = ["bench.txt", "bench.json", "bench.csv", "bench.svg"];

    /// Writes it as text, JSON, CSV and a plot.
    pub fn write(&self, mut folder: Folder) -> Result<(), Error> {
        folder.write("bench.txt", |file| file.write_all(self.to_string().as_bytes()))?;
        folder.write("bench.json", |file| Ok(serde_json::to_writer_pretty(file, self)?))?;
        folder.write("bench.csv", |file| Ok(tables::write_csv(self, file)?))?;
        let plot = plot::draw(self).map_err(|error| Error::Failed(format!("the plot failed: {error}")))?;
        folder.write("bench.svg", |file| file.write_all(plot.as_bytes()))?;
        Ok(folder.commit()?)
    }
}
