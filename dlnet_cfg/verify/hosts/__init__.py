"""`verify hosts`: what makes a host slow although its QoS is right."""
