"""What every latent does over a corpus: building the atlas, and browsing it without a model."""
