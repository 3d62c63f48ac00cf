//! Pictures and forms: noise, faces, blending and simulated observers.
