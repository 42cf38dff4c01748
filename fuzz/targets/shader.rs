#![no_main]

shadergraft_fuzz::target!(shader);
