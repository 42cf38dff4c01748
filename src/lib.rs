
mod lower;
