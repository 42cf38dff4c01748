#![no_main]

shadergraft_fuzz::target!(effect);
