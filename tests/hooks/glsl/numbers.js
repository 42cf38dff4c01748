export const toFloat = (number) => number.toFixed(1);
