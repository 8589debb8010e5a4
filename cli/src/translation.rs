//! The flags that change what a Butane config translates to. Commands that judge a config take them too.

use butane_rs::Options;

use crate::args::pair;

#[derive(clap::Args)]
#[command(next_help_heading = "Translation of Butane")]
pub(crate) struct TranslationArgs {
    /// Never gzip embedded contents
    #[arg(long)]
    no_compress: bool,

    /// Make a MachineConfig for this pool; repeat for one each
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<String>,

    /// Name the MachineConfig
    #[arg(long)]
    name: Option<String>,

    /// Add a label to the MachineConfig
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair)]
    labels: Vec<(String, String)>,

    /// Add an annotation to the MachineConfig
    #[arg(long = "annotation", value_name = "KEY=VALUE", value_parser = pair)]
    annotations: Vec<(String, String)>,

    /// Set the image that the pool's nodes boot
    #[arg(long, value_name = "IMAGE")]
    os_image_url: Option<String>,
}

impl TranslationArgs {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::new().compress(!self.no_compress);
        options = self.roles.iter().fold(options, Options::role);
        options = self.name.iter().fold(options, Options::name);
        options = self.labels.iter().fold(options, |options, (key, value)| options.label(key, value));
        options = self.annotations.iter().fold(options, |options, (key, value)| options.annotation(key, value));
        self.os_image_url.iter().fold(options, Options::os_image_url)
    }
}
