#![no_main]

shadergraft_fuzz::target!(include);
