mod giving;
mod records;
mod support;
